"""`python -m edge` is the `facelatch` program."""

from edge.cli.main import main

if __name__ == "__main__":
    main()
