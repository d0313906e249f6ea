"""`python -m bkapp` is the `bk-explorer` command."""

from .cli import main

raise SystemExit(main())
