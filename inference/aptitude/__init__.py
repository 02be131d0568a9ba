"""Aptitude tests, built on a fitted engine. docs/explanation/aptitude.md describes the method.

Questions are numbered by their place in the bank, and answers by their place among the choices.
"""

from .analysis import ChoiceStats, Item, analyse
from .bank import Bank, Question
from .fitting import APTITUDE, bank_of, questions_of, sittings_of
from .guessing import questions_needed
from .scoring import Estimate, Sitting
from .selection import next_question
from .stopping import Reason, StoppingRule, Verdict, can_decide
