import sys

from pocketleaf.cli import main

sys.exit(main())
