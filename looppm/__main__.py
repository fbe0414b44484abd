"""`python -m looppm` is the `looppm` command."""

import sys

from looppm.cli import main

if __name__ == "__main__":
    sys.exit(main())
