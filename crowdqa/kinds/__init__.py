"""The kinds of question, one to a folder, and the form that a project makes of them.

In each folder, `question.py` has the kind's settings and rules, and `cells.py` says how files
write its answers. A kind that has inputs of its own also has `widget.html` and `widget.js`. The
site, the importer and the command line all use these, so nothing here imports Django or `formats`.
"""

from .base import Condition, Question, TaskContent, not_a_choice
from .cell_format import CellError, CellFormat
from .comparison import Comparison
from .form import FIRST_FORM, Cells, Form, cells_as_json, cells_from_json
from .pair.question import Pair
from .registry import KINDS, kind_of, register
