#!/usr/bin/env python
"""The `crowdqa` command under the name that Django users expect."""

from crowdqa.standalone.cli import main

if __name__ == "__main__":
    main()
