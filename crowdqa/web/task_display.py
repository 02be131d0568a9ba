"""A task as it is shown to whoever answers it: a worker, a reviewer or an API client."""

from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple
from zlib import crc32

from django.utils.safestring import SafeString

from ..models import Task
from ..services.tasks import media, private_media
from . import picker, rich_text


class Block(NamedTuple):
    name: str
    text: str
    html: SafeString | None  # It is None if the text is plain.


class TaskDisplay(NamedTuple):
    """What templates get in place of a task, so that no override can leak gold or votes."""

    text: str
    fields: dict[str, str]
    image: str
    audio: str
    video: str
    # These four are shorthand for the main question's, for the API and for a plain row of buttons.
    choices: list[str]
    descriptions: dict[str, str]
    prompt: str
    help: str
    sides: list[str]  # These fields are compared, in this order on the screen.
    text_format: str

    @property
    def has_media(self) -> bool:
        return bool(self.image or self.audio or self.video)

    @property
    def shortcuts(self) -> list[tuple[str, str | None, str]]:
        """Each choice with its key and its description."""
        keys = picker.SHORTCUTS[: len(self.choices)] if picker.has_keys(self.choices) else ""
        pairs = zip_longest(self.choices, keys)
        return [(choice, key, self.descriptions.get(choice, "")) for choice, key in pairs]

    @property
    def html(self) -> SafeString | None:
        return rich_text.as_html(self.text, self.text_format)

    @property
    def field_blocks(self) -> list[Block]:
        return [self._block(name, name) for name in self.fields if name not in self.sides]

    @property
    def side_blocks(self) -> list[Block]:
        """The compared sides. They are titled A and B, as a column's name could bias the answer."""
        return list(map(self._block, "AB", self.sides))

    def _block(self, title: str, name: str) -> Block:
        text = self.fields.get(name, "")
        return Block(title, text, rich_text.as_html(text, self.text_format))

    @property
    def searchable(self) -> bool:
        return picker.is_needed(self.choices)


def for_program(task: Task, file_url: str) -> TaskDisplay:
    """Return the task as the API shows it. `file_url` serves its uploaded file, if it has one.

    Media in a private bucket get signed URLs, which outlast the lease.
    """
    seconds = task.project.lease_seconds + private_media.SIGNED_SECONDS

    def signed(_: str, url: str) -> str:
        try:
            return private_media.signed(url, seconds)
        except ValueError:
            return url  # It will fail to load. Without it, the task would seem to have no media.

    return _display(task, file_url, signed, swapped=False)


def for_page(task: Task, file_url: str, *, swapped: bool = False) -> TaskDisplay:
    """Return the task as a page shows it, with its id as its text if it has nothing else to show.

    `file_url` is a route that calls `downloads.task_file`. Media in a private bucket go through it
    too, so that a page holds no signature that could expire.
    """

    def through_site(name: str, url: str) -> str:
        # The checksum keeps a browser from showing its cached copy after an edit.
        return f"{file_url}?{name}={crc32(url.encode()):x}"

    subject = _display(task, file_url, through_site, swapped=swapped)
    bare = not (subject.text or subject.fields or subject.has_media)
    return subject._replace(text=task.key) if bare else subject


def _display(
    task: Task, file_url: str, private_url: Callable[[str, str], str], *, swapped: bool
) -> TaskDisplay:
    project, sources = task.project, {name: getattr(task, name) for name in Task.URLS}
    sources |= {
        name: private_url(name, url)
        for name, url in sources.items()
        if private_media.is_private(url)
    }
    if task.file:
        sources[media.kind(task.file.name or "")] = file_url
    fields = {name: task.extra[name] for name in project.seen_columns if task.extra.get(name)}
    sides = project.form.sides if fields.keys() & project.form.sides else []
    main = task.form.main
    return TaskDisplay(
        task.text,
        fields,
        choices=main.offered,
        descriptions=getattr(main, "descriptions", {}),
        prompt=main.prompt,
        help=main.help,
        sides=sides[::-1] if swapped else sides,
        text_format=project.text_format,
        **sources,
    )
