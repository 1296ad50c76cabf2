"""`python -m urnproof`."""

import sys

from urnproof.cli import main

if __name__ == "__main__":
    sys.exit(main())
