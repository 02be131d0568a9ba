from .access import Invitation, Token
from .consensus import Change, Consensus, ModelState, Queue, Skill
from .label import Assignment, Label
from .project import Ledger, Project
from .task import Task
from .worker import Worker

__all__ = [
    "Assignment",
    "Change",
    "Consensus",
    "Invitation",
    "Label",
    "Ledger",
    "ModelState",
    "Project",
    "Queue",
    "Skill",
    "Task",
    "Token",
    "Worker",
]
