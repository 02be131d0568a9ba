"""A whole project as one zip, to keep or to move. docs/reference/formats.md has the format."""

from .restoring import lost_files, restore
from .writing import chunks
