"""A Python client for a crowdqa site. Start with `Client(url, token)`."""

from .checks import Certification, Checks
from .client import Client
from .errors import ApiError, CrowdqaError, Problem, RowError, UnreachableError
from .project import Project
from .tables import Results, Table
from .workers import Worker

__all__ = [
    "ApiError",
    "Certification",
    "Checks",
    "Client",
    "CrowdqaError",
    "Problem",
    "Project",
    "Results",
    "RowError",
    "Table",
    "UnreachableError",
    "Worker",
]
