"""Example nets. Each module has a `build` function with typed parameters, and uses only public names."""
