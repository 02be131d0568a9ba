"""The limits on what a file may hold. Each is far above real use."""

MAX_FILE_BYTES = 1024**3
MAX_UNPACKED_BYTES = 4 * 1024**3
# Real tables compress about twentyfold. Small archives can't do harm, so they are exempt.
MAX_PACKING_RATIO = 200
PACKING_RATIO_FROM_BYTES = 16 * 1024**2
MAX_ENTRIES = 200_000
MAX_MEDIA_BYTES = 100 * 1024**2
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARS = 1_000_000
MAX_NESTING = 50
MAX_NOTES_OF_A_KIND = 10
