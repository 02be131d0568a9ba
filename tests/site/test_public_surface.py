"""Whatever is public is a promise. Lines may be added to public_surface.txt, and never removed."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

from django.core.management import BaseCommand, get_commands, load_command_class

import inference
from crowdqa import host, tasks, urls
from crowdqa.api import api
from crowdqa.conf import Config
from crowdqa.services.transfer import exports
from crowdqa.standalone import cli
from tests.site.helpers import new_project

ROOT = Path(__file__).parents[2]


def python_names():
    for module in (inference, host):
        for name in module.__all__:
            value, path = getattr(module, name), f"python {module.__name__}.{name}"
            yield path
            members = inspect.getmembers(value) if inspect.isclass(value) else []
            for member, part in [("", value), *members]:
                ours = getattr(getattr(part, "fget", part), "__module__", None) or ""
                if ours.startswith(("crowdqa", "inference")) and not member.startswith("_"):
                    yield from parameters(f"{path}.{member}".rstrip("."), part)


def parameters(path, function):
    if not callable(function) or (inspect.isclass(function) and issubclass(function, Exception)):
        yield path
        return
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        if parameter.name != "self":
            yield f"{path} {where} {parameter.name}"


def commands():
    parsers = {
        name: import_module(f"crowdqa.cli.{name.replace('-', '_')}")._parser()
        for name in cli._ON_FILES
    }
    for name, app in get_commands().items():
        if app.startswith("crowdqa") and name != "migrate":  # whose options are Django's
            parsers[name.removeprefix("crowdqa_")] = load_command_class(app, name).create_parser(
                "", name
            )
    djangos = BaseCommand().create_parser("", "")._option_string_actions
    for name, parser in parsers.items():
        yield f"command {name}"
        for action in parser._actions:
            for flag in action.option_strings or [action.dest]:
                if flag not in djangos:
                    yield f"command {name} {flag}"
                    yield from (
                        f"command {name} {flag} {choice}" for choice in action.choices or ()
                    )


def settings():
    yield from (f"setting {field.name}" for field in dataclasses.fields(Config))
    for path in [*(ROOT / "crowdqa" / "standalone").glob("*.py"), ROOT / "tasks" / "celery.py"]:
        for name in re.findall(r'"(CROWDQA_\w+|DATABASE_URL|REDIS_URL)"', path.read_text()):
            yield f"variable {name}"
    yield from (f"job {job.name}" for job in vars(tasks).values() if hasattr(job, "delay"))


def routes():
    public = ("health", "ready", "join", "work", "link", "home")
    yield from (f"page /{page.pattern}" for page in urls.pages if page.name in public)
    schema = api.get_openapi_schema(path_prefix="/api/v1/")

    def fields(part):
        if isinstance(part, dict) and "$ref" in part:
            part = schema["components"]["schemas"][part["$ref"].split("/")[-1]]
        if isinstance(part, dict) and "properties" in part:
            for name, inner in part["properties"].items():
                yield from (name, *(f"{name}.{field}" for field in fields(inner)))
        elif isinstance(part, dict | list):
            for inner in part.values() if isinstance(part, dict) else part:
                yield from fields(inner)

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            taken = [p["name"] for p in operation.get("parameters", []) if p["in"] == "query"]
            replies = [one for status, one in operation["responses"].items() if status != "4XX"]
            yield route
            yield from (
                f"{route} takes {name}" for name in (*taken, *fields(operation.get("requestBody")))
            )
            yield from (f"{route} gives {name}" for name in fields(replies))


def tables():
    test, plain = new_project("t", 0, kind="test"), new_project(size=0, text_model="ranker")
    for name, table in exports.TABLES.items():
        columns = table(test if name in exports.TEST_TABLES else plain, exports.Filters()).columns
        yield from (f"table {name} {place} {column}" for place, column in enumerate(columns))


def surface():
    return {*python_names(), *commands(), *settings(), *routes(), *tables()}


def test_nothing_public_is_lost_or_added_by_accident():
    promised, found = (
        set(Path(__file__).with_name("public_surface.txt").read_text().splitlines()),
        surface(),
    )
    assert not promised - found, "These were released, and must keep working."
    assert not found - promised, "Make these private, or add them to public_surface.txt."


def test_the_reference_names_it_all():
    reference = (ROOT / "docs" / "reference.md").read_text()
    names = set()
    for kind, name, *rest in map(str.split, surface()):
        if kind == "python":
            name = re.sub(r"^(inference|crowdqa\.host)\.(\w+).*", r"\2", name)
        names.add(rest[0].removeprefix("/api/v1") if kind == "route" else name)
    assert {name for name in names if f"`{name}`" not in reference} == set()
