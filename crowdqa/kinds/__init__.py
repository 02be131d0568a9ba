"""The kinds of question, one to a module, and the form that a project makes of them."""

from .base import Condition, Question, TaskContent, not_a_choice
from .form import FIRST_FORM, Cells, Form, cells_as_json, cells_from_json
from .pair.question import Pair
from .registry import KINDS, kind_of
