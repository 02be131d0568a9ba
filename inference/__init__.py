"""Truth inference for crowd labels: arrays in, arrays out. docs/python.md is the guide.

Only the names here are public.
"""

from .aggregator import TaskResult
from .dare import DARE, WorkerResult
from .majority import MajorityVote

__all__ = ["DARE", "MajorityVote", "TaskResult", "WorkerResult"]
