from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ...services.fitting import job
from ...services.transfer import archives
from ..base import SiteCommand, find_user


class Command(SiteCommand):
    help = "Make a project from the archive that `export SLUG archive` wrote on any site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--slug", help="in place of the one in the archive")
        parser.add_argument(
            "--requester", metavar="USERNAME", help="who manages it, besides superusers"
        )

    def handle(self, *, file: Path, slug: str | None, requester: str | None, **_: Any) -> None:
        project = archives.restore(
            path=file, slug=slug, requester=requester and find_user(requester)
        )
        job.catch_up(project_id=project.pk)
        self.stdout.write(f"Restored {project.slug}, with {project.labels.count():,} labels.")
        if lost := archives.lost_files(file):
            self.stderr.write(
                f"The archive lacks the files of {len(lost):,} of its tasks, which its "
                "lost_files.jsonl names. Those tasks won't load until you replace their files."
            )
