from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError

from ..django_internals import has_table
from ..formats import FormatError
from ..models import Project
from ..services.errors import ConflictError, InvalidError


class SiteCommand(BaseCommand):
    """A command that shows a plain message for any error that its user can mend."""

    def execute(self, *args: Any, **options: Any) -> Any:
        if not has_table(Project._meta.db_table):
            raise CommandError("The database is not set up. Run `serve` or `migrate` first.")
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            raise
        except (ConflictError, FormatError, InvalidError, OSError) as error:
            raise CommandError(str(error)) from None


def find_project(slug: str) -> Project:
    try:
        return Project.objects.get(slug=slug)
    except Project.DoesNotExist:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)[:20])
        raise CommandError(
            f"There is no project {slug!r}. The site has: {known or 'none'}."
        ) from None


def find_user(username: str) -> Any:
    users = get_user_model()
    try:
        return users._default_manager.get_by_natural_key(username)
    except users.DoesNotExist:
        raise CommandError(f"There is no user {username!r}. `createsuperuser` makes one.") from None
