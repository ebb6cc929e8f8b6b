"""`python -m edge` is the `facelatch` program."""

from edge.interfaces.cli.main import main

__all__ = ["main"]

if __name__ == "__main__":
    main()
