"""Truth inference for crowd labels: arrays in, arrays out. docs/reference/python.md is the guide.

Only the names here are public.
"""

from .certification.certify import Certified, certify
from .estimators.base import TaskResult
from .estimators.dare import DARE, WorkerResult
from .estimators.majority import MajorityVote
from .estimators.shares import shares

__all__ = ["DARE", "Certified", "MajorityVote", "TaskResult", "WorkerResult", "certify", "shares"]
