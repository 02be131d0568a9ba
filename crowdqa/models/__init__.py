from .access import Invitation, Token
from .consensus import Change, Consensus, ModelState, Queue, Skill
from .label import Assignment, Label
from .project import Ledger, Project
from .task import Task
from .upload import Upload
from .webhook import Delivery, Webhook
from .worker import Worker

__all__ = [
    "Assignment",
    "Change",
    "Consensus",
    "Delivery",
    "Invitation",
    "Label",
    "Ledger",
    "ModelState",
    "Project",
    "Queue",
    "Skill",
    "Task",
    "Token",
    "Upload",
    "Webhook",
    "Worker",
]
