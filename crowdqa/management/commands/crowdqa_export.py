from argparse import ArgumentTypeError
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from ...cli.common import write_chunks
from ...cli.region_output import format_of
from ...formats import WRITERS
from ...formats.errors import Notes
from ...formats.write.regions import REGION_FORMATS
from ...services.tasks import media
from ...services.tasks.task_filter import TaskFilter, pairs_of
from ...services.transfer import archives, export_bundle, export_files, exports, region_exports
from ...web.downloads import files_path
from ..base import SiteCommand, find_project

_TABLE_OPTIONS = (
    *("format", "filter", "view", "closed_only", "min_confidence", "changed_since", "extra"),
    *("content", "question", "depth"),
)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a time such as 2026-03-01T09:00Z") from None
    return moment if timezone.is_aware(moment) else timezone.make_aware(moment)


def _report(lost: dict[str, str]) -> None:
    """Fail if any file was lost, so that a script does not take the zip for a whole copy."""
    if lost:
        files = "1 file" if len(lost) == 1 else f"{len(lost):,} files"
        raise CommandError(
            f"The zip is written, but lacks {files}, which it names. {media.describe_lost(lost)}"
        )


class Command(SiteCommand):
    help = "Write a project's consensus or another of its tables, or all of it as an archive."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "table", nargs="?", choices=[*exports.TABLES, "archive"], default="consensus"
        )
        parser.add_argument("-o", "--output", type=Path, metavar="FILE")
        parser.add_argument(
            "--format",
            choices=[*WRITERS, *REGION_FORMATS],
            help="by default the file's ending, or csv",
        )
        parser.add_argument("--question", help="the one of spans or boxes, if there are several")
        parser.add_argument(
            "--filter", metavar="CONDITIONS", help="only these tasks, such as 'result=spam'"
        )
        parser.add_argument("--view", metavar="NAME", help="only the tasks of this saved view")
        parser.add_argument("--closed-only", action="store_true")
        parser.add_argument("--min-confidence", type=float, metavar="P")
        parser.add_argument("--changed-since", type=_moment, metavar="TIME")
        parser.add_argument(
            "--extra", action="append", metavar="COLUMN=VALUE", help="only the tasks that have it"
        )
        parser.add_argument(
            "--content", action="store_true", help="add each task's text and media to the consensus"
        )
        parser.add_argument(
            "--files", action="store_true", help="write a zip of the consensus and uploaded files"
        )
        parser.add_argument(
            "--depth", type=int, metavar="N", help="roll a tree of choices up; 1 is its top"
        )

    def handle(self, *, slug: str, table: str, output: Path | None, **given: Any) -> None:
        lost: dict[str, str] = {}
        if given["files"] and table != "consensus":
            raise CommandError("--files can be applied only to the consensus.")
        if table == "archive":
            for name in _TABLE_OPTIONS:
                if given[name] is not None and given[name] is not False:
                    raise CommandError(
                        f"--{name.replace('_', '-')} can't be applied to an archive, "
                        "which is always a zip of the whole project."
                    )
            write_chunks(output, archives.chunks(find_project(slug), lost))
            _report(lost)
            return
        project = find_project(slug)
        named = ((name, given[name]) for name in ("view", "min_confidence"))
        pairs = [(name, str(value)) for name, value in named if value is not None]
        pairs += [("extra", condition) for condition in given["extra"] or ()]
        filters = exports.Filters(
            closed_only=given["closed_only"],
            changed_since=given["changed_since"],
            tasks=TaskFilter.of(project, [*pairs_of(given["filter"] or ""), *pairs]),
            files_at=files_path(project) if given["content"] else None,
            depth=given["depth"],
        )
        if (name := given["format"] or format_of(output) or "") in REGION_FORMATS:
            export = region_exports.plan(project, table, name, filters, given["question"] or "")
            if output and output.suffix.lower() in (".json", ".zip"):
                export = export._replace(zipped=output.suffix.lower() == ".zip")
            write_chunks(output, region_exports.chunks(project, export, notes := Notes()))
            for note in notes.as_list():
                self.stderr.write(f"note: {note}")
            return
        if given["question"]:
            raise CommandError(f"--question: {region_exports.ONLY_FOR_REGIONS}")
        extension = given["format"] or (output.suffix.lower()[1:] if output else "")
        extension = extension if extension in WRITERS else "csv"
        if not given["files"]:
            write_chunks(output, export_files.chunks(project, table, extension, filters))
        elif output and output.suffix.lower()[1:] in WRITERS:
            raise CommandError("--files writes a zip, so name the output FILE.zip.")
        else:
            write_chunks(output, export_bundle.chunks(project, extension, filters, lost))
            _report(lost)
