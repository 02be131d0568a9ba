from typing import Any

from django.core.management.base import CommandParser

from ...services import tokens
from ..base import SiteCommand, find_user


class Command(SiteCommand):
    help = "Print a new API token, which acts as the given user."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--note", default="", help="what it is for")

    def handle(self, *, username: str, note: str, **_: Any) -> None:
        self.stdout.write(tokens.issue(user=find_user(username), note=note[:200])[1])
