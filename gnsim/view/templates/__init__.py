"""The files from which pages and documents are made."""
