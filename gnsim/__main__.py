"""`python -m gnsim` is the `gnsim` command."""

from gnsim.cli import main

if __name__ == "__main__":
    main()
