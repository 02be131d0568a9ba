"""The headers that the reader knows. They are compared without case, spaces or punctuation."""

import re

from ..kinds.spelling import normalise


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
ROLES: dict[str, tuple[frozenset[str], ...]] = {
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
ROLE_OF = {name: role for role, groups in ROLES.items() for group in groups for name in group}

# These are the headers of columns whose cells list a task's workers, and of those that list their
# labels in the same order.
WORKER_LISTS = _names(f"{_WORKERS} {_PEOPLE}", "s", "ids", "names", "list")
LABEL_LISTS = _names(
    "label annotation answer response judgment judgement vote rating", "s", "list"
) | _names(_WORKERS, "labels", "answers")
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
_NUMBERED_WORKER = re.compile(f"(?:{'|'.join(sorted(_names(_WORKERS)))}).+|[aw][0-9]+")
_NUMBERED_TASK = re.compile("(?:q|question|item|task)[0-9]+[a-z]?")


def role_of(header: str) -> str | None:
    return ROLE_OF.get(normalise(header))


def is_bookkeeping(header: str) -> bool:
    return not header or normalise(header) in BOOKKEEPING or bool(_QUIZ_MARKS.search(header))


def names_a_worker(header: str) -> bool:
    return bool(_NUMBERED_WORKER.fullmatch(normalise(header))) or "@" in header


def names_a_task(header: str) -> bool:
    return bool(_NUMBERED_TASK.fullmatch(normalise(header))) or header.endswith(("?", "？"))
