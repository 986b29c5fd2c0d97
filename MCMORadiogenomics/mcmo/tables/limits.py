"""How large a table or mutation file may be. Each limit is above what users bring."""

from mcmo.base import InputError

MAX_COLUMNS = 25_000
MAX_LINE_LENGTH = 2_000_000

# A table is held in memory.
MAX_ROWS = 200_000
MAX_CELLS = 30_000_000
MAX_TABLE_BYTES = 10**9
MAX_WORKBOOK_TEXT_BYTES = 10**8

# A list of variants is not.
MAX_LINES = 6_000_000
MAX_FILE_BYTES = 6 * 10**9


def too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} is past the limit of {limit}. Keep only the rows and columns that you need.")
