"""The headers that the reader knows. They are compared without case, spaces or punctuation."""

import re
from collections.abc import Collection

from ..kinds.spelling import normalise, trim


def _names(words: str, *endings: str) -> frozenset[str]:
    return frozenset(normalise(word + end) for word in words.split() for end in endings or [""])


_TASKS = """task item unit example sample instance object hit tarea tâche aufgabe tarefa
    задание задача 任务 任務 タスク 작업 مهمة المهمة कार्य"""
_CONTENTS = "question text image audio doc document sentence tweet review post clip data"
_WORKERS = """worker annotator rater labeler labeller coder judge performer contributor assessor
    grader turker toloker trabajador anotador annotateur bearbeiter исполнитель разметчик
    аннотатор работник 标注者 标注员 標註者 作業者 작업자 عامل العامل"""
_PEOPLE = """user participant respondent student person reviewer voter candidate candidate
    teilnehmer 回答者"""

# A column with one of these headers may just as well number the rows or the people.
VAGUE_IDS = _names("id key uid uuid")

# Each role has groups of headers, and an earlier group wins over a later one. If a table has two
# headers from the same group, it is ambiguous.
HEADERS: dict[str, tuple[frozenset[str], ...]] = {
    "task": (
        _names("task", "id", "key"),
        _names(_TASKS, "id", "key", "no", "number"),
        _names("task"),
        _names(_TASKS) | _names(_CONTENTS, "id", "no", "number") | _names("qid file filename"),
        VAGUE_IDS,
    ),
    "worker": (
        _names(_WORKERS, "id"),
        _names(_WORKERS, "", "name", "email") | _names("completed_by labeled_by labelled_by"),
        _names(_PEOPLE, "id"),
        _names(_PEOPLE, "", "name"),
        _names("email email_address"),
        _names("name full_name your_name"),
    ),
    "label": (
        _names(
            """label labels answer response annotation judgment judgement vote choice etiqueta
            respuesta étiquette réponse antwort rótulo resposta метка ответ 标签 標籤 答案 ラベル
            回答 라벨 레이블 تصنيف التصنيف उत्तर"""
        ),
        _names("class category rating result verdict decision kategorie bewertung"),
    ),
    "text": (
        _names("text texto texte текст 文本 テキスト 텍스트 نص النص"),
        _names("question prompt sentence content body tweet frage pregunta вопрос 问题 質問"),
    ),
    "image": (_names("image img picture photo", "", "url"),),
    "audio": (_names("audio sound recording", "", "url"),),
    "video": (_names("video", "", "url"),),
    "choices": (_names("choices options"),),
    "gold": (
        _names("gold golden true correct expected", "label", "answer")
        | _names("gold golden truth ground_truth gold_standard answer_key"),
    ),
    "seconds": (_names("seconds lead_time work_time work_time_in_seconds"),),
}
ROLE_OF = {name: role for role, groups in HEADERS.items() for group in groups for name in group}
# Unlike "user" or "name", these headers mean someone who gave labels.
LABELLERS = HEADERS["worker"][0] | HEADERS["worker"][1]
SURE_WORKERS = LABELLERS - _names("performer contributor judge", "", "name", "email")

# These are the headers of columns whose cells list a task's workers, and of those that list their
# labels in the same order.
WORKER_LISTS = _names(f"{_WORKERS} {_PEOPLE}", "s", "ids", "names", "list")
WORKERS_LABELS = _names(_WORKERS, "labels", "answers", "votes", "ratings")
LABEL_LISTS = WORKERS_LABELS | _names(
    "label annotation answer response judgment judgement vote rating", "s", "list"
)
# Teachers write these in place of a student's name, in the row of right answers.
KEY_NAMES = _names(
    """key answer_key answers answer correct correct_answer correct_answers right_answer
    right_answers solution solutions master_key model_answer model_answers
    mark_scheme marking_scheme gold gold_standard ground_truth lösung lösungen
    clave corrigé gabarito ключ 答案 正解 정답"""
)
# They write these in the row that says what each question is worth.
POINTS_NAMES = _names("points marks weight weights max_points points_possible")
# Spreadsheets, R, pandas and databases write these where a value is missing.
MISSING_MARKS = frozenset(
    ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "-", "--", "–", "—")
)
# These are compared in lower case. They may be real labels, but if one is gold and no worker gave
# it, it means that the task has no gold.
NO_GOLD_MARKS = frozenset(("none", "na", "n.a.", "nil", "?", "-1", ".", "unknown", "tbd"))
NAME_PARTS = _names("first_name last_name given_name family_name surname")
# On an answer sheet, these columns describe the person and are not questions.
PERSONAL_DETAILS = NAME_PARTS | _names("class section period")

# Workers write free text in these columns.
REMARKS = _names("comment note remark", "", "s") | _names("feedback")
REASONS = _names("why reason rationale explanation justification correction")

FORM_COLUMNS = _names("timestamp completion_time zeitstempel horodateur marca_temporal")
# These columns describe the row rather than the task. They are never a worker or a question.
BOOKKEEPING = FORM_COLUMNS | _names(
    """time date created created_at updated_at submitted_at start_time end_time last_modified_time
    duration score total total_score total_points comment comments note notes feedback index
    remark remarks unnamed:0 annotation_id assignment_id confidence agreement majority consensus"""
)

# Google and Microsoft forms put these columns beside each question of a quiz.
_QUIZ_MARKS = re.compile(r"\[(?:Score|Feedback)\]$|^(?:Points|Feedback) - ")
_NUMBERED_WORKER = re.compile(f"(?:{'|'.join(sorted(_names(_WORKERS)))}).+|(?:a|w|ann)[0-9]+")
_NUMBERED_LABEL = re.compile("(?:label|annotation|vote|judge?ment|rating)[0-9]+")
_NUMBERED_TASK = re.compile("(?:q|question|item|task)[0-9]+[a-z]?")
_ID = re.compile(r"(?i:(?:^|[\W_])(?:id|idx|index|key|uid|uuid))$|[a-z]I[Dd]$")
_TIME = re.compile(r"(?:^|[\W_])(?:time|timestamp|duration)(?:[\W_](?:ms|s|secs?|seconds))?$", re.I)
# Tools add a prefix to a question's name, and MTurk's widgets also add a suffix.
_WRAPPED = re.compile(r"answer\.(.+?)(?:\.(?:labels?|on))?|(?:answers\.|output:)(.+)", re.I | re.S)
# These words mark a column that sums up the workers' labels, or says something else about them.
_SUMMARY = re.compile(
    r"(?:^|[\W_])(?:gold|truth|majority|consensus|final|most|mode|mean|avg|average|median|sum|total"
    r"|counts?|num|agreement|confidence|agg|aggregated?|adjudicated|resolved|reconciled|agreed"
    r"|true|actual|predicted|prediction|pred|comments?|notes?|reason|rationale|explanation)(?:$|[\W_])",
    re.I,
)
_MODEL = re.compile(r"(?:^|[\W_])(?:model|llm|machine|auto|classifier)(?:$|[\W_])", re.I)
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_FLAG = re.compile(r"(?:is|has)(?:[\W_]|(?-i:[A-Z]))", re.I)
_GOLD = re.compile(
    r"(?:gold|golden|ground_truth)[._: ]\s*(.+)|(?!(?:is|has)[._ ])(.+)[._ ]gold", re.I
)
_NUMBERED = re.compile(r"([^.]{0,200}?)[ _#-]?([0-9]{1,6})([^0-9.]*(?:\..*)?)")


def role_of(header: str) -> str | None:
    return ROLE_OF.get(normalise(header))


def is_bookkeeping(header: str) -> bool:
    return not header or normalise(header) in BOOKKEEPING or bool(_QUIZ_MARKS.search(header))


def names_a_worker(header: str, or_a_label: bool = False) -> bool:
    """Return whether a header is like "rater 2", or else perhaps like "label 2"."""
    name = normalise(header)
    is_label = or_a_label and _NUMBERED_LABEL.fullmatch(name)
    return bool(is_label or _NUMBERED_WORKER.fullmatch(name)) or "@" in header


def names_a_task(header: str) -> bool:
    return bool(_NUMBERED_TASK.fullmatch(normalise(header))) or header.endswith(("?", "？"))


def names_an_id(header: str) -> bool:
    return bool(_ID.search(header))


def names_a_time(header: str) -> bool:
    return bool(_TIME.search(header))


def names_a_summary(header: str) -> bool:
    return bool(_SUMMARY.search(_CAMEL_HUMP.sub(" ", header)))


def names_a_model(header: str) -> bool:
    return bool(_MODEL.search(_CAMEL_HUMP.sub(" ", header)))


def names_a_flag(header: str) -> bool:
    return bool(_FLAG.match(header))


def names_the_key(cell: str) -> bool:
    """Return whether a cell that would usually name a person marks its row as the answer key."""
    return normalise(cell.partition("(")[0]) in KEY_NAMES


def question_in(header: str) -> str:
    """Return a header without the prefix and suffix that a tool puts around a question's name."""
    match = _WRAPPED.fullmatch(header)
    return trim(match[1] or match[2]) if match else header


def gold_for(header: str) -> str:
    """Return the question that a header such as "gold_tone" has gold for, or "" if it has none."""
    match = _GOLD.fullmatch(header) if len(header) < 200 else None
    return (match[1] or match[2]) if match else ""


def match_name(name: str, names: Collection[str]) -> str | None:
    """Return the one of `names` that matches `name`, ignoring case and punctuation, or None."""
    if name in names:
        return name
    wanted = normalise(name)
    found = [other for other in names if wanted and normalise(other) == wanted]
    return found[0] if len(found) == 1 else None


def without_number(header: str) -> tuple[str, int | None]:
    """Split a header such as "label_2" or "q2.cat" into its other parts and its number."""
    match = _NUMBERED.fullmatch(header)
    return (match[1] + match[3], int(match[2])) if match else (header, None)
