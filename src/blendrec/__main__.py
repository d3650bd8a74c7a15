import sys

from blendrec.cli import main

sys.exit(main())
