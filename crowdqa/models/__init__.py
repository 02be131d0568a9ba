"""The tables and their constraints."""

from .aptitude import ItemAnalysis, Sitting
from .batch import Batch
from .certification import Certification
from .consensus import (
    Change,
    Consensus,
    Estimate,
    ModelState,
    QuestionSkill,
    QuestionSummary,
    Queue,
    Summary,
)
from .counter import Counter
from .guidelines import Guidelines, PracticeAnswer
from .label import Assignment, FormerLabel, Label
from .language_model import Call, LanguageModel
from .prediction import Prediction, Source
from .project import Ledger, Project
from .recruiting import Invitation, Visit
from .review import Claim, Decision, Flag, ReviewRequest
from .sample import Sample, SampleItem
from .source_skill import SourceSkill, SourceSummary
from .task import DeletedPair, Gold, Output, Task, TaskEdit
from .team import AllocatedTask, Allocation, Assignee, Audience, Comment
from .text_model import TrainedClassifier, Training
from .token import Token
from .upload import ClassLabel, SavedMapping, StagedBatch, Upload
from .vectors import NearDuplicate, Vector, VectorSet
from .view import View
from .webhook import Delivery, Webhook
from .worker import Alias, PersonalLink, Worker
