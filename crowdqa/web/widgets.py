"""Find the `widget.html` and `widget.js` that each kind of question keeps in its own folder."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.finders import BaseFinder
from django.core.files.storage import FileSystemStorage
from django.template import Engine, Origin, Template

from ..kinds import KINDS
from ..kinds.base import BUTTONS


@cache
def compiled(path: Path, engine: Engine) -> Template:
    """Return a widget's template. It is read by its path, so a host needs no setting for it."""
    return Template(path.read_text(encoding="utf-8"), Origin(str(path)), engine=engine)


def scripts() -> dict[str, Path]:
    """Return each widget's script, by its name among the static files."""
    names = {BUTTONS.with_name("widget.js"): BUTTONS.parent.name}
    for key, kind in KINDS.items():
        if path := kind.widget_file("widget.js"):
            names.setdefault(path, key)
    return {f"crowdqa/kinds/{name}/widget.js": path for path, name in names.items()}


class WidgetFinder(BaseFinder):
    """Shows the widgets' scripts to `collectstatic`, and to whatever serves static files."""

    def find(self, path: str, find_all: bool = False, **_: Any) -> Any:
        found = scripts().get(Path(path).as_posix())
        if found is None:
            return []
        return [str(found)] if find_all else str(found)

    def list(self, ignore_patterns: Iterable[str] | None) -> Iterator[tuple[str, Any]]:
        for name, path in scripts().items():
            storage: Any = FileSystemStorage(path.parent)
            storage.prefix = name.removesuffix(f"/{path.name}")
            yield path.name, storage
