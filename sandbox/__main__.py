import sys

from sandbox.service import main

if __name__ == "__main__":
    sys.exit(main())
