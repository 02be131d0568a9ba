"""The column mapper's form: its menus, and the options that a user's corrections add up to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.http import QueryDict
from pydantic import BaseModel

from ..formats import Column, Inspection, Mapping
from ..formats.errors import Way
from ..formats.mapping import HOLDS, LAYOUTS, ROLES, SETTINGS, roles_for
from ..formats.options import READING, with_way
from ..kinds import Form
from ..kinds.registry import KINDS
from ..kinds.spelling import UNSTORABLE
from ..services.transfer import import_options

COLUMNS_AT_ONCE, _ROWS, _LONGEST = 40, 5, 120
_WIDE = {"tasks-in-rows": "One worker's labels", "workers-in-rows": "One task's labels"}
_ABOUT_A_QUESTION = ("label", "tick", "gold", "choices")
# Any number of columns can have one of these roles. Each other role is one column's.
_SHARED = ("extra", "ignore", "tick", "probability")
# The values of the menu of questions start with one of these.
_ASKED, _NEW = "question:", "new:"
_TYPED_SETTINGS = {
    "sheet": ("Sheet", "Its name or number, in a workbook."),
    "header_row": ("Row of the headers", "Its number, if there are other rows above it."),
    "delimiter": ("Between cells", "The character that parts them, or the word tab."),
    "encoding": ("Encoding", "Such as cp1252 or shift_jis, if it is not UTF-8."),
    "missing": ("No answer", "Marks that stand for no answer, with commas between, such as NA,-."),
}
_CASES = {"": "Work it out", "merge": "They are the same", "keep": "They differ"}


@dataclass(frozen=True)
class Menu:
    name: str
    options: list[tuple[str, str]]  # Each is a value with its caption.
    value: str


@dataclass(frozen=True)
class ShownColumn:
    header: str
    column: Column
    role: Menu
    question: Menu | None
    separator: str  # The name of the input for what joins its picks, if it can hold several.
    cells: list[str]


class Mapper(BaseModel):
    """What the page shows. It travels in the page's form, so each tab imports what it showed."""

    options: dict[str, Any] = {}  # The options that the file is read with.
    proposal: Mapping | None = None  # It is None until the file has been read with those.
    # The user's changes, the latest last. They are kept apart from the proposal, so that a column
    # gets its role back if the one that took it is changed again.
    corrections: dict[str, Column] = {}
    # Whether the file was refused before every column had been considered.
    is_partial: bool = False
    remembered: str = ""  # The file whose mapping the proposal is.
    may_recall: bool = True
    first: int = 0  # The position of the first column that is shown.

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Mapper":
        """Return the mapper for an upload's stored options."""
        reading = {name: options[name] for name in import_options.READING if options.get(name)}
        is_mapped = Mapping.parse(reading.get("mapping", {})).columns or reading.keys() - {
            "mapping"
        }
        return cls(options=reading, may_recall=not is_mapped)

    @property
    def may_be_confirmed(self) -> bool:
        """Whether the menus are a whole mapping that the file has not been read with yet."""
        mapping = self.mapping
        return bool(mapping.holds and mapping.columns) and self.options != self.confirmed().options

    @property
    def mapping(self) -> Mapping:
        """The proposal with the corrections made."""
        mapping = self.proposal or Mapping()
        columns = dict(mapping.columns)
        for name, new in self.corrections.items():
            if new.role not in _SHARED and not (new.role == "label" and mapping.layout in _WIDE):
                rivals = [other for other, one in columns.items() if _place(one) == _place(new)]
                columns |= dict.fromkeys(rivals, Column("extra"))
            columns[name] = new
        chosen = {one.role for one in self.corrections.values()}
        # These settings stand in for a column, so choosing such a column ends them.
        ended: dict[str, Any] = {"key": ()} if "task" in chosen else {}
        ended |= {"source_worker": None} if chosen & {"worker", "model"} else {}
        ended |= {"no_gold": None} if "gold" in chosen else {}
        return mapping.model_copy(update={"columns": columns, **ended})

    def following(self, way: Way) -> "Mapper":
        return Mapper(options=with_way(self.options, way), may_recall=False)

    def afresh(self) -> "Mapper":
        return self._restarted({"holds": self.mapping.holds}, may_recall=False)

    def corrected(self, posted: QueryDict, form: Form) -> "Mapper":
        """Return the mapper with whatever the posted form has changed."""
        shown = self.mapping
        changed = {
            name: value
            for name, value in _posted_settings(posted).items()
            if value != (getattr(shown, name) or None)
        }
        if changed.keys() & {"holds", "layout", *READING}:
            return self._restarted({"holds": shown.holds} | changed, "layout" not in changed)
        corrections = dict(self.corrections)
        for at, header, column in self._visible():
            if (new := _posted_column(posted, at, header, column, form)) != column:
                corrections.pop(header, None)
                corrections[header] = new
        if not changed and list(corrections.items()) == list(self.corrections.items()):
            return self
        proposal = (self.proposal or shown).model_copy(update=changed)
        mapper = self.model_copy(update={"proposal": proposal, "corrections": corrections})
        return mapper._resumed() if self.is_partial else mapper.confirmed()

    def confirmed(self) -> "Mapper":
        """Return a mapper that reads the file exactly as its menus say."""
        return self.model_copy(update={"options": {"mapping": self.mapping.as_text()}})

    def _resumed(self) -> "Mapper":
        """Return a mapper that has roles proposed for the columns that have none yet."""
        mapping = self.mapping
        columns = {
            name: one
            for name, one in mapping.columns.items()
            if one.role != "extra" or name in self.corrections
        }
        options = {"mapping": mapping.model_copy(update={"columns": columns}).as_text()}
        fields = {"options": options, "proposal": None, "may_recall": False}
        return self.model_copy(update=fields)

    def _restarted(self, changed: dict[str, Any], may_recall: bool) -> "Mapper":
        """Return a mapper that has the columns proposed again, with these settings."""
        kept = {name: getattr(self.mapping, name) for name in SETTINGS}
        kept |= dict.fromkeys(("no_gold", "source_worker"))
        for one, other in (("no_header", "header_row"), ("header_row", "no_header")):
            kept |= {other: None} if changed.get(one) else {}
        mapping = Mapping.parse(kept | changed)
        return Mapper(options={"mapping": mapping.as_text()}, may_recall=may_recall)

    def _visible(self) -> Iterator[tuple[int, str, Column]]:
        columns = list(self.mapping.columns.items())[self.first : self.first + COLUMNS_AT_ONCE]
        return ((at, *named) for at, named in enumerate(columns, self.first))

    def context(self, found: Inspection, form: Form) -> dict[str, Any]:
        """Return what the template needs to draw the form."""
        mapping, cells = self.mapping, found.table.columns if found.table else {}
        columns = [
            ShownColumn(
                header,
                column,
                _role_menu(at, column, mapping),
                _question_menu(at, column, mapping, form),
                f"separator-{at}" if _takes_picks(column, form) else "",
                [cell[:_LONGEST] for cell in cells.get(header, ())[:_ROWS]],
            )
            for at, header, column in self._visible()
        ]
        rows = zip(*(one.cells for one in columns), strict=False)
        unsaid = [] if mapping.holds else [("", "Choose…")]
        count, see = len(mapping.columns), found.error.see if found.error else ()
        return {
            "mapper": self,
            "mapping": mapping,
            "holds": Menu("holds", [*unsaid, *HOLDS.items()], mapping.holds or ""),
            "layout": _layout_menu(mapping),
            "source": _source_caption(mapping),
            "columns": columns,
            "rows": [list(zip(columns, row, strict=True)) for row in rows],
            "pages": [
                (at, f"{at + 1:,} to {min(at + COLUMNS_AT_ONCE, count):,}")
                for at in _page_starts(self.first, count)
            ],
            "unused": [
                (caption, names)
                for role, caption in (("extra", "Kept with each task"), ("ignore", "Ignored"))
                if (names := [n for n in mapping.having(role) if n not in mapping.key])
            ],
            "settings": [
                (name, *words, getattr(mapping, name) or "")
                for name, words in _TYPED_SETTINGS.items()
            ],
            "case": Menu("case", list(_CASES.items()), mapping.case or ""),
            "asks_for_settings": not {*_TYPED_SETTINGS, "no_header", "case"}.isdisjoint(see),
        }


def _place(column: Column) -> tuple[object, ...]:
    return column.role, column.question, column.number


def _page_starts(first: int, count: int) -> list[int]:
    """Return where the pages of columns start: the first, the last, and those near this one."""
    starts = range(0, count, COLUMNS_AT_ONCE)
    near = [at for at in starts if at in (0, starts[-1]) or abs(at - first) <= 3 * COLUMNS_AT_ONCE]
    return near if len(near) > 1 else []


def _text(posted: QueryDict, name: str, default: str = "") -> str:
    return UNSTORABLE.sub("", posted.get(name, default))


def _posted_settings(posted: QueryDict) -> dict[str, Any]:
    names = ("holds", "layout", "source_worker", "case", *_TYPED_SETTINGS)
    settings: dict[str, Any] = {n: _text(posted, n) or None for n in names if n in posted}
    return settings | {"no_header": "no_header" in posted or None}


def _posted_column(posted: QueryDict, at: int, header: str, shown: Column, form: Form) -> Column:
    role, column = posted.get(f"role-{at}", shown.role), shown
    if role != shown.role and role in ROLES:
        column = Column(role)
        if {role, shown.role} <= {*_ABOUT_A_QUESTION}:
            column = Column(role, shown.question, shown.kind, separator=shown.separator)
    if column.role not in _ABOUT_A_QUESTION:
        return column
    asked = _text(posted, f"question-{at}", was := _question_value(shown, form))
    if asked != was and asked.startswith(_NEW):
        is_new = was.startswith(_NEW)
        name, kind = shown.question if is_new else header, asked.removeprefix(_NEW)
        column = replace(column, question=name, kind=kind, reason="")
    elif asked != was:
        name = asked.removeprefix(_ASKED)
        name = "" if form.is_plain and name == form.main.name else name
        column = replace(column, question=name, kind="", reason="")
    return replace(column, separator=_text(posted, f"separator-{at}", column.separator))


def _question_value(column: Column, form: Form) -> str:
    name = column.question or form.main.name
    return _ASKED + name if any(one.name == name for one in form) else _NEW + column.kind


def _role_menu(at: int, column: Column, mapping: Mapping) -> Menu:
    roles = {**roles_for(mapping.holds), column.role: ROLES[column.role]}
    if "label" in roles:
        own = {"predictions": "Prediction"}.get(mapping.holds or "", roles["label"])
        roles["label"] = _WIDE.get(mapping.layout or "", own)
    return Menu(f"role-{at}", list(roles.items()), column.role)


def _question_menu(at: int, column: Column, mapping: Mapping, form: Form) -> Menu | None:
    """Return the menu that says which question a column is about, if there is any choice."""
    if column.role not in _ABOUT_A_QUESTION or mapping.layout in _WIDE:
        return None
    options = {_ASKED + one.name: f"for “{one.name}”" for one in form}
    value = _question_value(column, form)
    if value.startswith(_NEW):
        options[value] = "for a new question"
    if mapping.holds == "labels" and column.role == "label":
        options |= {_NEW + key: f"for a new question: {one.caption}" for key, one in KINDS.items()}
    return Menu(f"question-{at}", list(options.items()), value) if len(options) > 1 else None


def _takes_picks(column: Column, form: Form) -> bool:
    name = column.question or form.main.name
    kind = next((type(one) for one in form if one.name == name), KINDS.get(column.kind))
    has_picks = bool(column.separator or (kind and kind.cell_format.has_picks))
    return column.role in ("label", "gold") and has_picks


def _layout_menu(mapping: Mapping) -> Menu | None:
    if mapping.holds != "labels" and mapping.layout in (None, "long"):
        return None
    return Menu("layout", [("", "Work it out"), *LAYOUTS.items()], mapping.layout or "")


def _source_caption(mapping: Mapping) -> str:
    """Return what to call the one source of the file's answers, if no column names any."""
    if mapping.having("worker", "model") or mapping.layout in _WIDE or not mapping.columns:
        return ""
    captions = {"labels": "Who gave these labels", "predictions": "The model's name"}
    return captions.get(mapping.holds or "", "")
