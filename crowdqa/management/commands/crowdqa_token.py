from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import CommandError, CommandParser

from ...services import tokens
from ..base import SiteCommand


class Command(SiteCommand):
    help = "Print a new API token, which acts as the given user."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--note", default="", help="what it is for")

    def handle(self, *, username: str, note: str, **_: Any) -> None:
        users = get_user_model()
        try:
            user = users._default_manager.get_by_natural_key(username)
        except users.DoesNotExist:
            raise CommandError(
                f"There is no user {username!r}. `createsuperuser` makes one."
            ) from None
        self.stdout.write(tokens.issue(user=user, note=note[:200])[1])
