"""Keep track of which column of a table plays which role."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ...kinds.spelling import normalise
from ..chats import is_chat
from ..errors import Notes, UnknownColumnError, Ways, listed, quoted
from ..media import SUFFIXES
from ..options import Options, is_position
from ..table import Table
from ..vocabulary import ROLES, VAGUE_IDS, is_bookkeeping
from .cells import parse_json

# An option can name the column for each of these roles. For any other role, the leftmost candidate
# is used.
_HAVE_OPTIONS = ("task", "worker", "label", "text", "gold")
CONTENT_ROLES = ("text", "image", "audio", "video")
_MOST_WAYS = 8


@dataclass
class Columns:
    table: Table
    roles: dict[str, int] = field(default_factory=dict)
    # The columns without a role, by the name that each would have as an extra.
    others: dict[str, int] = field(default_factory=dict)
    # These columns together identify a task that has no id.
    identity: list[int] = field(default_factory=list)
    given: frozenset[str] = frozenset()  # The roles that the user named with options.
    layout: str | None = None  # The layout, if an option or the tool states it.
    no_gold: bool = False
    tool: str = ""
    # A description of each role that is spread over many columns, such as a wide table's workers.
    spread: dict[str, str] = field(default_factory=dict)
    # The text of each task that has a column of its own, where the header is only the task's id.
    wordings: dict[str, str] = field(default_factory=dict)
    answer_columns: list[str] = field(default_factory=list)  # The entries of --answer-columns.
    # For each named question, these hold its column of answers, its column of gold, and what the
    # file or the user says about its kind.
    answers: dict[str, int] = field(default_factory=dict)
    golds: dict[str, int] = field(default_factory=dict)
    hints: dict[str, str] = field(default_factory=dict)
    # For each of a project's questions, the column that gives tasks their own choices for it.
    choices: dict[str, int] = field(default_factory=dict)
    further: list[int] = field(default_factory=list)  # Other columns that may hold answers.
    paired: bool = False  # Whether each row's lists of workers and labels were split into rows.

    def add_answer(self, name: str, position: int, hint: str) -> None:
        self.answers[name], self.hints[name] = position, hint
        self.set_aside([position])

    def set_aside(self, positions: Iterable[int]) -> None:
        """Keep these columns from getting a role, and from becoming extras."""
        gone = set(positions)
        self.others = {name: at for name, at in self.others.items() if at not in gone}

    def taken(self) -> set[int]:
        by_name = (self.roles, self.answers, self.golds, self.choices)
        return {position for columns in by_name for position in columns.values()}

    def holds_chats(self, position: int) -> bool:
        return any(is_chat(parse_json(cell)) for cell in self.table.sample(position))

    def assign(self, role: str, position: int) -> None:
        self.roles[role] = position
        self.others = {name: at for name, at in self.others.items() if at != position}

    def position(self, role: str, wanted: str) -> int:
        """Return the position of the column that an option names for the role."""
        return _position(self.table, self.others, role, wanted)

    def release(self, role: str) -> None:
        """Take a role away from its column, unless the user gave it with an option."""
        if role in self.roles and role not in self.given:
            position = self.roles.pop(role)
            others = self.others | {self.table.headers[position]: position}
            self.others = dict(sorted(others.items(), key=lambda item: item[1]))

    def choose(self, role: str, candidates: list[int]) -> None:
        if role in self.roles or not candidates or (role == "gold" and self.no_gold):
            return
        if len(candidates) > 1 and role in _HAVE_OPTIONS:
            names = listed(self.table.headers[at] for at in candidates)
            raise self.table.refusal(
                f"Any of {names} could be the {role} column. Choose one with --{role}-column.",
                self.ways(role, candidates),
            )
        self.assign(role, candidates[0])

    def recognise(self, *roles: str) -> None:
        for role in roles:
            names = {
                at: normalise(n.removesuffix(_duplicate_suffix(at)))
                for n, at in self.others.items()
            }
            for group in ROLES[role]:
                found = [at for at, name in names.items() if name in group]
                if role == "label":
                    found = [at for at in found if not self.holds_chats(at)]
                self.choose(role, found)

    def recognise_content(self) -> None:
        self.recognise(*CONTENT_ROLES)
        # A column headed "video" often holds a title, an id or a web page, instead of a video file.
        links = self.table.sample(self.roles["video"]) if "video" in self.roles else []
        alone = len(self.content()) == 1
        paths = (link.lower().partition("?")[0] for link in links)
        if not all(path.endswith(SUFFIXES) or (alone and "/" in path) for path in paths):
            self.release("video")

    def ways(self, role: str, candidates: Collection[int]) -> Ways:
        """Suggest a fix for each column that could have the role, unless there are too many."""
        headers = self.table.headers
        names = {
            at: headers[at] if headers[at] and headers.count(headers[at]) == 1 else str(at + 1)
            for at in (candidates if len(candidates) <= _MOST_WAYS else ())
        }
        return {
            f"{quoted(name)} is the {role}": {f"{role}_column": name} for name in names.values()
        }

    def unexplained(self) -> dict[str, int]:
        headers = self.table.headers
        return {name: at for name, at in self.others.items() if not is_bookkeeping(headers[at])}

    def infer(self, role: str, notes: Notes) -> None:
        """Give a missing role to the only column that is left, if there is just one."""
        left = self.unexplained()
        if role not in self.roles and len(left) == 1:
            [(name, position)] = left.items()
            self.assign(role, position)
            notes.add("columns", f"{quoted(name)}, the only column left, was read as the {role}.")

    def require(self, role: str, notes: Notes, advice: str = "") -> None:
        self.infer(role, notes)
        if role not in self.roles:
            cause = f"No {role} column was found. Name it with --{role}-column."
            raise self.table.refusal(
                f"{cause} {advice}".strip(), self.ways(role, self.unexplained().values())
            )

    def content(self) -> list[int]:
        return [self.roles[role] for role in CONTENT_ROLES if role in self.roles]

    def has_vague_id(self) -> bool:
        if "task" not in self.roles or "task" in self.given or self.tool:
            return False
        return normalise(self.table.headers[self.roles["task"]]) in VAGUE_IDS

    def has_bare_name(self) -> bool:
        """Return whether the worker column is only headed "name", which may not mean people."""
        header = self.table.headers[self.roles["worker"]]
        return "worker" not in self.given and normalise(header) == "name"

    def mapping(self) -> dict[str, str]:
        headers = self.table.headers
        derived = {"task": " + ".join(headers[at] for at in self.identity)} if self.identity else {}
        positions = self.roles | {f"answers.{name}": at for name, at in self.answers.items()}
        positions |= {f"gold.{name}": at for name, at in self.golds.items()}
        positions |= {f"choices.{name}": at for name, at in self.choices.items()}
        return derived | {role: headers[at] for role, at in positions.items()} | self.spread


def named_columns(table: Table, options: Options, tool: str = "") -> Columns:
    """Start assigning a table's columns, with the roles that the options name."""
    named = options.named_columns()
    columns = Columns(
        table,
        given=frozenset(named),
        layout=options.layout,
        no_gold=bool(options.no_gold),
        tool=tool,
        answer_columns=options.answer_entries(),
    )
    for position, header in enumerate(table.headers):
        name = header or f"column {position + 1}"
        while name in columns.others:
            name += _duplicate_suffix(position)
        columns.others[name] = position
    positions = dict(columns.others)
    for role, wanted in named.items():
        columns.assign(role, _position(table, positions, role, wanted))
    for role, header in table.roles.items():
        if header in columns.others and role in CONTENT_ROLES:
            columns.choose(role, [columns.others[header]])
    answers = [columns.roles[role] for role in ("task", "worker", "label") if role in named]
    if len(set(answers)) < len(answers):
        raise table.refusal("--task-column, --worker-column and --label-column must differ.")
    _take_question_choices(columns)
    return columns


def _take_question_choices(columns: Columns) -> None:
    """Assign the columns headed "choices.NAME", where NAME is one of the project's questions.

    A project of one question takes plain "choices". Some public sets have a "choices.label" that
    holds only the options' letters, which must not be mistaken for the choices of its "label".
    """
    asked = columns.table.asked or ()
    headers = {header.casefold(): at for header, at in columns.others.items()}
    for question in asked if len(asked) > 1 else ():
        if (position := headers.get(f"choices.{question.name}".casefold())) is not None:
            columns.choices[question.name] = position
    columns.set_aside(columns.choices.values())


def _duplicate_suffix(position: int) -> str:
    """Return the suffix that tells a column apart from an earlier one with the same header."""
    return f" (column {position + 1})"


def _position(table: Table, positions: dict[str, int], role: str, wanted: str) -> int:
    if wanted in positions:
        return positions[wanted]
    matches = [at for name, at in positions.items() if normalise(name) == normalise(wanted)]
    if not matches and is_position(wanted) and int(wanted) <= len(table.headers):
        return int(wanted) - 1
    if len(matches) != 1:
        refusal = table.refusal(f"--{role}-column {quoted(wanted)} does not name one column.")
        raise UnknownColumnError(str(refusal), role)
    return matches[0]
