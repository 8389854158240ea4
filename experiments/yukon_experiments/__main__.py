"""Makes `python -m yukon_experiments` the same as `yukon`."""

import sys

from yukon_experiments.cli import main

if __name__ == "__main__":
    sys.exit(main())
