"""Find the `widget.html` and `widget.js` that each kind of question keeps in its own folder."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from django.template import Engine, Origin, Template

from ..kinds import KINDS
from ..kinds.base import BUTTONS

# The widgets of one choice and of several share this script.
_PICKER = Path(__file__).parents[1] / "static" / "crowdqa" / "picker.js"
# This fetches the editors of spans and boxes, on a page that has one.
_EDITORS = _PICKER.parent / "regions" / "load.js"


@cache
def compiled(path: Path, engine: Engine) -> Template:
    """Return a widget's template. It is read by its path, so a host needs no setting for it."""
    return Template(path.read_text(encoding="utf-8"), Origin(str(path)), engine=engine)


class Script(NamedTuple):
    text: str
    digest: str


def script() -> Script:
    """Return the scripts of all the kinds' widgets, joined into one."""
    own = (kind.widget_file("widget.js") for kind in KINDS.values())
    shared = (BUTTONS.with_name("widget.js"), _PICKER, _EDITORS)
    return _joined(*dict.fromkeys([*shared, *filter(None, own)]))


@cache
def _joined(*paths: Path) -> Script:
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return Script(text, sha256(text.encode()).hexdigest()[:16])
