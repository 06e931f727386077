import sys

from xcompat.cli import main

# `python -m` puts the working folder first. Like the `xcompat` command, look there last.
if not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))
main()
