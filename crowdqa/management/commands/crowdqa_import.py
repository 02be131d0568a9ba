from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ...cli.common import add_reading_options, progress_bar
from ...formats import Dataset
from ...models import Project
from ...models.kinds import Kind
from ...services import projects
from ...services.fitting import job
from ...services.ledger import ending
from ...services.tasks import origins
from ...services.tasks.task_diffs import Rules
from ...services.transfer import file_questions, import_options, imports, previews
from ...services.transfer.plans import RefusedRowError
from ..base import SiteCommand, find_project


@contextmanager
def _project(
    found: Project | None, slug: str, choices: list[str], *, test: bool, keep: bool
) -> Iterator[Project]:
    """Yield the project to import into, creating it if there is none.

    A project that was created here is deleted again after a dry run or a failed import.
    """
    kind = Kind.TEST if test else Kind.LABELLING
    project = found or projects.create(slug=slug, name=slug, choices=choices, kind=kind)
    imported = False
    try:
        yield project
        imported = keep
    finally:
        if not (found or imported or project.uploads.filter(committed=True).exists()):
            projects.delete(project=project)


def _read(project: Project | None, file: Path, given: dict[str, Any]) -> Dataset:
    found = imports.inspect_for(project, file, given)
    if found.error and not (project or given["choices"] or found.mapping.having("choices", "gold")):
        # Tasks alone don't tell a new project what to ask, so that advice must include choices.
        ways, found.error.ways = found.error.ways, {}
        for caption, way in ways.items():
            is_bare = way.get("expect") == "tasks" and "gold_column" not in way
            more = {f"{caption} (put your own choices for A,B)": {**way, "choices": "A,B"}}
            found.error.ways = {**found.error.ways, **(more if is_bare else {caption: way})}
    return found.result()


def _choices(dataset: Dataset, given: str | None) -> list[str]:
    """Return the choices of a project that is to be created."""
    if given:
        return [choice.strip() for choice in given.split("|" if "|" in given else ",")]
    choices = file_questions.shared_choices(dataset)
    if not (choices or dataset.questions or any(task.choices for task in dataset.tasks.values())):
        raise CommandError(
            "The file has no answers from which the new project could take its choices. "
            "List them, as in --choices yes,no."
        )
    return choices


class Command(SiteCommand):
    help = "Bring tasks, gold, labels or models' predictions into a project, all or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "file", type=Path, help="a table, another tool's export, or a zip or folder of media"
        )
        parser.add_argument("--as", dest="expect", **import_options.READING["expect"])
        parser.add_argument(
            "--create",
            action="store_true",
            help="create the project if need be, with the file's labels as choices",
        )
        parser.add_argument(
            "--choices", metavar="A,B", help="with --create, its choices, if the file gives none"
        )
        parser.add_argument("--test", action="store_true", help="with --create, make it a test")
        parser.add_argument(
            "--dry-run",
            action="store_true",
            help="show how the file reads and what it would change; change nothing",
        )
        for name, about in {
            **import_options.RULES,
            "fingerprint": import_options.FINGERPRINT,
        }.items():
            kind = {"action": "store_true", "help": about["help"]} if about.get("flag") else about
            parser.add_argument(f"--{name.replace('_', '-')}", **kind)
        add_reading_options(parser, without=())

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except CommandError as error:  # The services name this option as the API does.
            raise CommandError(str(error).replace("on_edit=", "--on-edit ")) from None

    def handle(self, **options: Any) -> None:
        try:
            self._import(**options)
        except RefusedRowError as error:
            raise CommandError(f"{error}\nTo leave out such rows, add --skip-refused.") from None

    def _import(self, *, slug: str, file: Path, create: bool, dry_run: bool, **given: Any) -> None:
        project = Project.objects.filter(slug=slug).first() if create else find_project(slug)
        dataset = _read(project, file, given)
        rules = import_options.rules(given)
        for note in dataset.notes:
            self.stderr.write(f"note: {note}")
        choices = [] if project else _choices(dataset, given["choices"])
        with _project(project, slug, choices, test=given["test"], keep=not dry_run) as project:
            if dry_run:
                self._show(previews.of(project=project, dataset=dataset, rules=rules), rules)
                return
            with progress_bar() as bar:
                step = bar.add_task("Importing", total=1)
                summary = imports.store(
                    project=project,
                    dataset=dataset,
                    rules=rules._replace(origin=origins.new_name(project, file.resolve().name)),
                    fingerprint=given["fingerprint"],
                    on_progress=lambda done: bar.update(step, completed=done),
                )
        self.stdout.write(str(summary))
        job.catch_up(project_id=project.pk)
        for warning in ending.warnings(project):
            self.stderr.write(f"note: {warning}")

    def _show(self, preview: previews.Preview, rules: Rules) -> None:
        self.stdout.write(preview.description)
        for role, column in preview.mapping.items():
            self.stdout.write(f"  {role}: {column}")
        self.stdout.write(
            f"{preview.tasks:,} tasks, {preview.gold:,} with gold; {preview.labels:,} labels."
        )
        for title, counts in (
            *((what.capitalize(), counts) for what, counts in preview.counts.items()),
            ("Predictions of", preview.models),
            ("Commonest labels", preview.commonest_labels),
            ("Commonest gold", preview.commonest_gold),
        ):
            if listed := ", ".join(f"{count:,} {name}" for name, count in counts.items() if count):
                self.stdout.write(f"{title}: {listed}.")
        for row in preview.rows:
            what = "task" if row.worker is None else f"label of {row.worker!r} on"
            what = f"prediction of {row.model!r} on" if row.model else what
            self.stdout.write(f"{row.outcome} {what} {row.task!r}. {row.note}".rstrip())
            for cell in row.cells:
                old = (
                    ""
                    if cell.old is None
                    else f"{cell.old!r} {'stays, not' if cell.kept else '->'} "
                )
                self.stdout.write(f"    {cell.name}: {old}{cell.new!r}")
        if preview.kept:
            self.stdout.write(
                f"People's answers and decisions that only --overwrite changes: {preview.kept:,}."
            )
        self.stdout.write(f"Fingerprint: {preview.fingerprint}")
        if preview.problems and not rules.skip_refused:
            raise CommandError("\n".join(["The file would be refused.", *preview.problems]))
