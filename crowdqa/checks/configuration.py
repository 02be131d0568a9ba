"""Check the `CROWDQA` setting, and the Celery application that it names."""

import re
from collections.abc import Iterator
from dataclasses import fields
from importlib.util import find_spec
from typing import Any

from celery import Celery
from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning
from django.utils.module_loading import import_string

from ..conf import Config, config

_SWEEP = "crowdqa.tasks.sweep"


def check_settings(**_: object) -> list[CheckMessage]:
    if problems := list(_setting_errors()):
        return problems
    problems = list(_celery_problems(path)) if (path := config().CELERY_APP) else []
    return [*problems, *_private_media_problems()]


def check_deployment(**_: object) -> list[CheckMessage]:
    if any(_setting_errors()):
        return []
    found: list[CheckMessage] = []
    if settings.SECURE_PROXY_SSL_HEADER and not config().TRUSTED_PROXIES:
        hint = "Set CROWDQA['TRUSTED_PROXIES'] to the number that append to X-Forwarded-For."
        message = "Behind a proxy all visitors have its address, so they share one throttle."
        found.append(Warning(message, hint=hint, id="crowdqa.W004"))
    if not config().RUN_JOBS:
        hint = "CROWDQA['RUN_JOBS'] should be False only in tests."
        found.append(Warning("No job will run, so no task will close.", hint, id="crowdqa.W005"))
    return found


def _setting_errors() -> Iterator[CheckMessage]:
    given = getattr(settings, "CROWDQA", {})
    defaults = {field.name: field.default for field in fields(Config)}
    keys = f"The keys are {', '.join(defaults)}."
    if not isinstance(given, dict):
        yield Error("CROWDQA must be a dict.", hint=keys, id="crowdqa.E002")
        return
    for key, value in given.items():
        if key not in defaults:
            yield Error(f"CROWDQA has no key {key}.", hint=keys, id="crowdqa.E002")
        elif wanted := _expected_form(value, defaults[key]):
            hint = f"Leave it out for the default, {defaults[key]}."
            yield Error(
                f"CROWDQA[{key!r}] must be {wanted}, not {value!r}.", hint, id="crowdqa.E004"
            )


def _expected_form(value: Any, default: object) -> str | None:
    """Describe what a setting should be, judging by its default, or return None if it is valid."""
    if isinstance(default, bool):
        return None if isinstance(value, bool) else "True or False"
    if isinstance(default, int):
        return None if type(value) is int and value >= 0 else "a whole number from 0 up"
    if isinstance(default, float):
        return None if type(value) in (int, float) and value > 0 else "a number above 0"
    if isinstance(default, tuple):
        is_list = isinstance(value, list | tuple) and all(isinstance(one, str) for one in value)
        return None if is_list else "a list of texts"
    return None if isinstance(value, str | None) else "a text or None"


def _private_media_problems() -> Iterator[CheckMessage]:
    prefixes, endpoint = config().S3_MEDIA_PREFIXES, config().S3_MEDIA_ENDPOINT
    for prefix in prefixes:
        if not re.fullmatch(r"s3://[\w.-]+(/[^*]*)?", prefix):
            hint = "Give a bucket or a folder, such as s3://photos/public, with no wildcard."
            yield Error(f"S3_MEDIA_PREFIXES has {prefix!r}.", hint, id="crowdqa.E012")
    if endpoint and not re.match(r"https?://[^/]", endpoint):
        hint = "Give a URL such as https://s3.example.org."
        yield Error(f"S3_MEDIA_ENDPOINT is {endpoint!r}.", hint, id="crowdqa.E012")
    if prefixes and not find_spec("boto3"):
        yield Error("S3_MEDIA_PREFIXES needs boto3.", "Install the extra `s3`.", id="crowdqa.E012")


def _celery_problems(path: str) -> Iterator[CheckMessage]:
    hint = 'Give the dotted path of your Celery application, such as "mysite.celery.app".'
    try:
        app = import_string(path)
    except ImportError as error:
        yield Error(f"CROWDQA['CELERY_APP']: {error}", hint=hint, id="crowdqa.E003")
        return
    if not isinstance(app, Celery):
        yield Error(f"CROWDQA['CELERY_APP'] names {app!r}.", hint=hint, id="crowdqa.E003")
    elif all(entry.get("task") != _SWEEP for entry in app.conf.beat_schedule.values()):
        yield Warning(
            "Celery's beat does not run the sweep, so lost jobs and webhooks are never retried.",
            hint=f'Add {{"task": "{_SWEEP}", "schedule": 2}} to its beat_schedule. '
            "Silence this check if you schedule it elsewhere.",
            id="crowdqa.W003",
        )
