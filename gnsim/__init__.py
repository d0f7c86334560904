"""Generalized nets."""
