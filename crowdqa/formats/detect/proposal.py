"""The proposal, which is a mapping while it is being worked out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...kinds import KINDS
from ...kinds.spelling import normalise
from ..cells import parse_json
from ..chats import is_chat
from ..errors import FormatError, Notes, UnknownColumnError, Ways, listed, quoted
from ..mapping import CONTENT_ROLES, SETTINGS, Column, Mapping
from ..media import linked_kind
from ..options import OPTION_ROLES, Options, is_position, mapping_way
from ..records import Context, QuestionRecord
from ..table import Table
from ..vocabulary import HEADERS, VAGUE_IDS, is_bookkeeping, match_name

_MOST_WAYS = 8
# These roles mean the same whatever a file holds, and whatever its layout is.
_ABOUT_THE_TASK = ("task", *CONTENT_ROLES, "choices", "priority")


class Proposal:
    def __init__(
        self, table: Table, options: Options, context: Context, expect: str | None = None
    ) -> None:
        self.table, self.options, self.context = table, options, context
        self.notes = Notes()
        given: Mapping = options.mapping or Mapping()
        self.expect = expect  # What the caller needs the file to hold.
        self.told = self.holds = expect or given.holds  # `told` stays what the user said.
        self.layout = options.layout or given.layout or table.layout
        if given.holds not in (None, self.holds) or given.layout not in (None, self.layout):
            columns = {name: given.columns[name] for name in given.having(*_ABOUT_THE_TASK)}
            given = Mapping(columns=columns, key=given.key)
            self.layout = options.layout or table.layout
        self.wanted = given
        self.key = given.key or table.key
        self.key_rows, self.skip_rows = given.key_rows, given.skip_rows
        self.no_header = options.no_header
        self.columns: dict[str, Column] = {}  # The columns that have a role so far.
        self.given: set[str] = set()  # Those of them whose role the user gave.
        # For each answer that was taken, by the file's name for it, the question that it answers.
        self.called_in_file: dict[str, str] = {}
        self.reserved: set[str] = set()  # The columns that the user named as answers.
        # Of numbered columns such as label1 and label2, only the first takes part. It goes by
        # the title "label", and its siblings get whichever role it gets.
        self.titles: dict[str, str] = {}
        self.siblings: dict[str, dict[int, str]] = {}

    def take_given(self, label_may_be_group: bool = False) -> None:
        """Assign the roles that the user gave. An option overrules the mapping."""
        self._take_mapping()
        self._take_options(label_may_be_group)
        self.given = set(self.columns)

    def _take_mapping(self) -> None:
        options, named = self.options, self.options.named_columns()
        overruled = {*named, *(["gold"] if options.no_gold and not self.wanted.no_gold else [])}
        if options.label_column or options.answer_columns:
            overruled |= {"label", "tick"}
        if options.source_worker or options.worker_column:
            overruled |= {"worker", "model"}
        for wanted, column in self.wanted.columns.items():
            if column.role in ("extra", "ignore") and wanted not in self.table.columns:
                continue  # The mapping may have been made for an earlier file.
            if not (name := self.find(wanted)):
                raise self.unknown(wanted, column.role, "mapping")
            if column.role not in overruled:
                self.columns[name] = column
        for wanted in self.wanted.key:
            if wanted not in self.table.columns:
                raise self.unknown(wanted, "task", "mapping")

    def _take_options(self, label_may_be_group: bool) -> None:
        named = self.options.named_columns()
        found = {role: self.find(wanted) for role, wanted in named.items()}
        for role, name in found.items():
            if not name and not (role == "label" and label_may_be_group):
                raise self.unknown(named[role], role, f"{role}_column")
        found = {role: name for role, name in found.items() if name}
        if found.get("text") == found.get("task") and "text" in found:
            self.key = (found.pop("task"),)
        if len(set(found.values())) < len(found):
            raise self.refusal("One column was named for two things.", see=option_names(found))
        self.columns |= {name: Column(role) for role, name in found.items()}

    def find(self, wanted: str) -> str:
        """Return the column that has this name or number, or "" if no single one has."""
        headers = self.table.columns
        by_number = is_position(wanted) and int(wanted) <= len(headers)
        return match_name(wanted, headers) or (list(headers)[int(wanted) - 1] if by_number else "")

    def unknown(self, wanted: str, role: str, option: str) -> FormatError:
        cause = self.refusal(f"{quoted(wanted)}, given as the {role}, does not name one column.")
        return UnknownColumnError(cause.cause, role, see=[option])

    def refusal(self, cause: str, ways: Ways | None = None, see: Sequence[str] = ()) -> FormatError:
        return self.table.refusal(cause, ways, see)

    def question_of_kind(self, column: str, kind: str) -> QuestionRecord | None:
        """Return the project's one question of this kind, for regions that don't name theirs."""
        fitting = [question for question in self.context.asked or () if question.kind == kind]
        if fitting[1:]:
            role = self.columns.get(column, Column("label")).role
            ways = {
                f"They answer {quoted(one.name)}": mapping_way(
                    {column: {"role": role, "question": one.name}}
                )
                for one in fitting
            }
            raise self.refusal(f"The {kind} in {quoted(column)} fit several questions.", ways)
        return fitting[0] if fitting else None

    def use_header_as_data(self) -> None:
        self.table, self.no_header = self.table.without_header(), True

    @property
    def free(self) -> list[str]:
        """The columns that have no role yet."""
        hidden = {name for group in self.siblings.values() for name in group.values()}
        hidden -= self.siblings.keys()
        return [n for n in self.table.columns if n not in self.columns and n not in hidden]

    @property
    def unexplained(self) -> list[str]:
        """The free columns, less those that only describe the row, such as its time."""
        return [name for name in self.free if not is_bookkeeping(self.table.header_of(name))]

    def title(self, name: str) -> str:
        """Return a column's header, without any number or prefix that isn't part of its name."""
        stated = self.table.stated.get(name)
        return self.titles.get(name) or (stated and stated.name) or self.table.header_of(name)

    def stated_role(self, name: str) -> str:
        return stated.role if (stated := self.table.stated.get(name)) else ""

    def having(self, *roles: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.role in roles]

    def assign(self, name: str, role: str, /, reason: str = "", **more: Any) -> None:
        self.columns[name] = Column(role, reason=reason, **more)

    def change(self, name: str, /, **more: Any) -> None:
        self.columns[name] = replace(self.columns[name], **more)

    def release(self, *roles: str) -> None:
        """Take these roles away from their columns, unless the user gave them."""
        for name in set(self.having(*roles)) - self.given:
            del self.columns[name]

    def candidates(self, role: str) -> list[str]:
        """Return the free columns whose headers suit the role best."""
        allowed = ("", "label") if role == "label" else ("", "extra")
        names = {
            name: normalise(self.title(name))
            for name in self.free
            if self.stated_role(name) in allowed and name not in self.reserved
        }
        for group in HEADERS[role]:
            found = [name for name, title in names.items() if title in group]
            if found := [name for name in found if role != "label" or not self.holds_chats(name)]:
                return found
        return []

    def recognise(self, *roles: str) -> None:
        for role in roles:
            self.choose(role, self.candidates(role))

    def choose(self, role: str, candidates: Sequence[str]) -> None:
        """Give a role that is still open to the only candidate, or ask which it is."""
        if self.having(role) or not candidates or (role == "gold" and self.options.no_gold):
            return
        if len(candidates) > 1 and role in OPTION_ROLES:
            cause = f"Any of {listed(candidates)} could be the {role} column."
            raise self.refusal(cause, self.ways(role, candidates), option_names([role]))
        self.assign(candidates[0], role)

    def require(self, role: str, left: Sequence[str] | None = None) -> None:
        """Give a role that is still open to the only column left, or ask which it is."""
        left = self.unexplained if left is None else left
        if self.having(role):
            return
        if role == "text" and self._takes_links(left):
            return
        if len(left) != 1:
            cause = f"No {role} column was found."
            raise self.refusal(cause, self.ways(role, left), option_names([role]))
        self.assign(left[0], role, "It is the only column left.")
        message = f"{quoted(left[0])}, the only column left, was read as the {role}."
        self.notes.add("columns", message)

    def _takes_links(self, left: Sequence[str]) -> bool:
        """In place of a text, take the only column of links to media, if there is one."""
        found = {name: kind for name in left if (kind := linked_kind(self.table.sample(name)))}
        if len(found) != 1:
            return False
        [(name, kind)] = found.items()
        self.assign(name, kind, "Its cells are links to such files.")
        self.notes.add("columns", f"{quoted(name)} holds links, and was read as the {kind}.")
        return True

    def ways(self, role: str, candidates: Collection[str]) -> Ways:
        """Offer a way for each of the first few columns that could have the role."""
        return {
            f"{quoted(name)} is the {role}": (
                {f"{role}_column": self.called(name)}
                if role in OPTION_ROLES
                else mapping_way({name: role})
            )
            for name in list(candidates)[:_MOST_WAYS]
        }

    def called(self, name: str) -> str:
        """Return what an option calls a column. One with no header of its own goes by number."""
        if name in self.table.renamed or self.table.headless:
            return str(self.table.headers.index(name) + 1)
        return self.titles.get(name, name)

    def holds_chats(self, name: str) -> bool:
        return any(is_chat(parse_json(cell)) for cell in self.table.sample(name))

    @property
    def content(self) -> list[str]:
        """The columns that workers will see."""
        return [name for role in CONTENT_ROLES for name in self.having(role)]

    @property
    def shown(self) -> list[str]:
        """The extra columns that the project shows to workers."""
        names = (*self.free, *self.having("extra"))
        return [n for n in self.table.columns if self.title(n) in self.context.shown and n in names]

    @property
    def has_vague_id(self) -> bool:
        """Whether the task column may just as well number the rows or the people."""
        ids = [name for name in self.having("task") if name not in self.given]
        return not self.table.tool and any(normalise(name) in VAGUE_IDS for name in ids)

    @property
    def names_tasks(self) -> bool:
        return bool(self.content or self.key or (self.having("task") and not self.has_vague_id))

    def task_of_rows(self) -> Sequence[object]:
        """Return something for each row that is equal for the rows of one task."""
        columns = [self.table.columns[n] for n in self.having("task") or self.key or self.content]
        return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))

    def varies(self, name: str) -> bool:
        """Return whether a column changes within a task, as answers do and its data doesn't."""
        firsts: dict[object, str] = {}
        pairs = zip(self.task_of_rows(), self.table.columns[name], strict=False)
        return any(cell and firsts.setdefault(task, cell) != cell for task, cell in pairs)

    def mapping(self) -> Mapping:
        """Return the mapping as it stands. A column that has no role yet is kept as an extra."""
        columns = {name: self.columns.get(name, Column("extra")) for name in self.table.columns}
        key = self.key
        for first, group in self.siblings.items():
            columns |= {name: replace(columns[first], number=n) for n, name in group.items()}
            key += tuple(name for name in group.values() if first in key and name != first)
        for name, column in columns.items():
            if column.kind and column.kind not in KINDS:
                columns[name] = replace(column, kind="")
        settings: dict[str, Any] = {name: getattr(self.options, name) or None for name in SETTINGS}
        settings["no_header"] = self.no_header or None
        return Mapping(
            holds=self.holds,
            layout=self.layout,
            tool=self.table.tool,
            columns=columns,
            key=() if self.having("task") else key,
            key_rows=self.key_rows,
            skip_rows=self.skip_rows,
            **settings,
        )


def option_names(roles: Iterable[str]) -> list[str]:
    return [f"{role}_column" if role in OPTION_ROLES else "mapping" for role in roles]
