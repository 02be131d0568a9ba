"""Check that the Django project around crowdqa has the database, URLs and apps that it needs."""

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.checks import CheckMessage, Error, Warning
from django.db import connection, router
from django.template import TemplateDoesNotExist
from django.template.loader import get_template
from django.urls import NoReverseMatch, reverse
from django.utils.module_loading import import_string

from ..models import Project

_DATABASE_SESSIONS = (
    "django.contrib.sessions.backends.db",
    "django.contrib.sessions.backends.cached_db",
)


def check_database(**_: object) -> list[CheckMessage]:
    found: list[CheckMessage] = []
    if not settings.USE_TZ:
        message = "Leases and webhooks need times that have a zone."
        found.append(Error(message, hint="Set USE_TZ = True.", id="crowdqa.E005"))
    if connection.vendor not in ("postgresql", "sqlite"):
        message = f"crowdqa does not run on {connection.vendor}."
        found.append(Error(message, hint="Use PostgreSQL or SQLite.", id="crowdqa.E006"))
    if {router.db_for_read(Project), router.db_for_write(Project)} != {"default"}:
        message = "A database router sends crowdqa's queries away from the default database."
        hint = 'Have it return "default" for the app label "crowdqa", for reads too.'
        found.append(Error(message, hint=hint, id="crowdqa.E007"))
    mode = settings.DATABASES["default"].get("OPTIONS", {}).get("transaction_mode") or ""
    if connection.vendor == "sqlite" and mode.upper() not in ("IMMEDIATE", "EXCLUSIVE"):
        message = 'SQLite will fail with "database is locked" when several people label at once.'
        hint = (
            'Set OPTIONS to {"transaction_mode": "IMMEDIATE", "timeout": 30, '
            '"init_command": "PRAGMA journal_mode=WAL"}.'
        )
        found.append(Warning(message, hint=hint, id="crowdqa.W001"))
    return found


def check_routes(**_: object) -> list[CheckMessage]:
    # These are only warnings, since a project may serve the URLs from a URLconf other than its
    # root.
    found: list[CheckMessage] = []
    if not _is_routed("crowdqa:health"):
        message = "crowdqa's URLs are not included, so nobody can label."
        hint = 'Add path("crowd/", include("crowdqa.urls")) to your URLs, outside any namespace.'
        found.append(Warning(message, hint=hint, id="crowdqa.W006"))
    if not _is_routed("admin:crowdqa_project_changelist"):
        message = "crowdqa's admin is not served, so requesters have no pages."
        hint = 'Install "django.contrib.admin", and add path("admin/", admin.site.urls).'
        found.append(Warning(message, hint=hint, id="crowdqa.W007"))
    return found


def check_pages(**_: object) -> list[CheckMessage]:
    found: list[CheckMessage] = []
    in_database = settings.SESSION_ENGINE in _DATABASE_SESSIONS
    if not any(map(_keeps_sessions, settings.MIDDLEWARE)) or (
        in_database and not apps.is_installed("django.contrib.sessions")
    ):
        hint = 'Install "django.contrib.sessions", and add its SessionMiddleware to MIDDLEWARE.'
        found.append(Error("Workers are known by their session.", hint=hint, id="crowdqa.E008"))
    try:
        get_template("crowdqa/work.html")
    except TemplateDoesNotExist:
        hint = 'Give the DjangoTemplates engine "APP_DIRS": True, or the app_directories loader.'
        found.append(Error("crowdqa's templates are not found.", hint=hint, id="crowdqa.E009"))
    if not settings.STATIC_URL or not apps.is_installed("django.contrib.staticfiles"):
        message = "crowdqa's styles and scripts are not served."
        hint = 'Install "django.contrib.staticfiles", and set STATIC_URL.'
        found.append(Warning(message, hint=hint, id="crowdqa.W008"))
    return found


def _is_routed(name: str) -> bool:
    try:
        return bool(getattr(settings, "ROOT_URLCONF", None) and reverse(name))
    except NoReverseMatch:
        return False


def _keeps_sessions(path: str) -> bool:
    try:
        middleware = import_string(path)
    except ImportError:  # Django reports a missing middleware itself.
        return False
    return isinstance(middleware, type) and issubclass(middleware, SessionMiddleware)
