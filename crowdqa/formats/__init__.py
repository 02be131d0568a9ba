"""Read files into records, and write rows back to files. Nothing here uses Django or a database.

`reader.read` is the entry point. `sources` turns bytes into a table of cells, `layouts` works out
what the rows and columns mean, and `cleaning` merges spellings and repeats. The writers are in
`write`.
"""

from .errors import FormatError
from .media import Media
from .options import Options
from .outputs import OutputRecord, read_outputs
from .predictions import read_predictions
from .reader import read
from .records import Dataset, Labels, PredictionRecord, QuestionRecord, TaskRecord
from .write.writers import WRITERS, csv_chunks, jsonl_chunks
from .write.xlsx import xlsx_chunks
