from typing import Any

from django.core.management.base import CommandParser

from ...services.fitting import job
from ..base import SiteCommand, find_project


class Command(SiteCommand):
    help = "Rebuild a project's model from its labels, and wait until that is done."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *, slug: str, **_: Any) -> None:
        job.catch_up(project_id=find_project(slug).pk)
