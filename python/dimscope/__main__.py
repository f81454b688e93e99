"""`python -m dimscope` is the `dimscope` command."""

import sys

from dimscope.cli import main

sys.exit(main())
