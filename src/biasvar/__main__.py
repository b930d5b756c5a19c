"""Lets `python -m biasvar` stand in for the `biasvar` command."""

import sys

from biasvar.cli import main

if __name__ == "__main__":
    sys.exit(main())
