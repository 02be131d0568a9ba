from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from ...commandline import add_reading_options, reading_options
from ...formats import read
from ...models import Project
from ...services import imports, projects
from ...services.fitting import job
from ..base import SiteCommand, find_project


class Command(SiteCommand):
    help = "Bring tasks, gold or labels into a project, all or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "file", type=Path, help="a table, another tool's export, or a zip or folder of media"
        )
        parser.add_argument(
            "--as", dest="expect", choices=("tasks", "gold", "labels"), help="what the file holds"
        )
        parser.add_argument(
            "--create",
            action="store_true",
            help="create the project if need be, with the file's labels as choices",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would change, and change nothing"
        )
        add_reading_options(parser)

    def handle(self, *, slug: str, file: Path, create: bool, dry_run: bool, **given: Any) -> None:
        project = Project.objects.filter(slug=slug).first() if create else find_project(slug)
        study = read(
            file,
            expect=given["expect"],
            options=reading_options(given),
            choices=project.choices if project else (),
        )
        for note in study.notes:
            self.stderr.write(f"note: {note}")
        with transaction.atomic():
            project = project or projects.create(
                slug=slug, name=slug, choices=imports.shared_choices(study)
            )
            summary = imports.store(project=project, study=study, dry_run=dry_run)
            transaction.set_rollback(dry_run)
        if dry_run:
            self.stdout.write(f"Nothing was changed. A real run would end with: {summary}")
        else:
            self.stdout.write(str(summary))
            job.catch_up(project_id=project.pk)
