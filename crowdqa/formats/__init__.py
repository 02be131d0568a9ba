"""Read files into records, and write rows back to files. Nothing here uses Django or a database.

`reader.read` is the entry point, and takes three steps. `sources` turns bytes into a table,
`detect` proposes a mapping for that table, and `apply` turns the two into records without any
guessing. The writers are in `write`.
"""

from .errors import FormatError
from .mapping import Column, Mapping
from .media import Media
from .options import Options
from .outputs import OutputRecord, read_outputs
from .reader import Inspection, inspect, read, read_predictions
from .records import Dataset, Labels, PredictionRecord, QuestionRecord, TaskRecord
from .write.writers import WRITERS, csv_chunks, jsonl_chunks
from .write.xlsx import xlsx_chunks
