"""System checks for mistakes that would otherwise show up late and obscurely."""

from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning
from django.utils.module_loading import import_string

from .conf import Config, config


def check_inference_package(**_: object) -> list[CheckMessage]:
    spec = find_spec("inference")
    origin = Path(spec.origin) if spec and spec.origin else None
    if origin and origin.with_name("kernels.py").exists() and "DARE" in origin.read_text("utf-8"):
        return []
    return [
        Error(
            f"The package `inference` is not crowdqa's: it comes from {origin}.",
            hint="Roboflow's `inference`, or a module of your own, has the same name. "
            "Remove or rename it, then reinstall crowdqa.",
            id="crowdqa.E001",
        )
    ]


def check_settings(**_: object) -> list[CheckMessage]:
    known = [field.name for field in fields(Config)]
    if unknown := sorted(set(getattr(settings, "CROWDQA", {})) - set(known)):
        hint = f"The keys are {', '.join(known)}."
        return [Error(f"CROWDQA has no key {', '.join(unknown)}.", hint=hint, id="crowdqa.E002")]
    if path := config().CELERY_APP:
        try:
            import_string(path)
        except ImportError as error:
            hint = 'Give the dotted path of your Celery application, such as "mysite.celery.app".'
            return [Error(f"CROWDQA['CELERY_APP']: {error}", hint=hint, id="crowdqa.E003")]
    return []


def check_sqlite(**_: object) -> list[CheckMessage]:
    database = settings.DATABASES["default"]
    options = dict(database.get("OPTIONS", {}))
    if "sqlite" not in database["ENGINE"] or options.get("transaction_mode") == "IMMEDIATE":
        return []
    return [
        Warning(
            'SQLite will fail with "database is locked" when several people label at once.',
            hint='Set OPTIONS to {"transaction_mode": "IMMEDIATE", "timeout": 30, '
            '"init_command": "PRAGMA journal_mode=WAL"}.',
            id="crowdqa.W001",
        )
    ]
