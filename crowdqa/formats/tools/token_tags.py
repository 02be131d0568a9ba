"""Hugging Face's layout for token classification: a list of tokens, and a list of their tags."""

from .. import tokens
from ..cells import parse_list
from ..errors import FormatError, Notes, quoted
from ..table import Table
from ..values import as_json
from .regions import SPANS

_TOKENS = ("tokens", "words")
# If several columns have tags, the first of these is read.
_TAGS = ("ner_tags", "ner", "tags", "labels", "label")


def read_regions(table: Table, notes: Notes) -> None:
    """Rewrite the tags as spans of a text, which is made from the tokens if there is none."""
    header = next((name for name in _TOKENS if _lists(table, name)), "")
    if not header or not (name := _column_of_tags(table)):
        return
    if all(tag.isdigit() for tags in _lists(table, name) for tag in tags):
        raise FormatError(
            f"The tags in {quoted(name)} are numbers, and the file doesn't say what they stand "
            "for. Save the data set with to_parquet or save_to_disk, which keep their names, or "
            "write each as a name such as B-PER. To take only the texts, remove the column."
        )
    texts, labels = [], []
    given = table.columns.get("text") or [""] * len(table.rows)
    for row, text, *cells in zip(
        table.rows, given, table.columns[header], table.columns[name], strict=True
    ):
        words, tags = (parse_list(cell) or [] for cell in cells)
        if tags and len(tags) != len(words):
            raise FormatError(f"Row {row} has {len(words)} tokens, but {len(tags)} tags.")
        if (places := tokens.placed(words, text)) is None:
            if text:
                message = f"The tokens of row {row} don't spell its text, {quoted(text)}."
                notes.add("texts", f"{message} The task's text is made from them instead.")
            places = tokens.placed(words, text := tokens.joined(words)) or []
        texts.append(text)
        labels.append(as_json(tokens.spans_of(tags, places)) if tags and all(tags) else "")
    for found in (table.columns, table.classes, table.stated):
        found.pop(name, None)
    name = "spans" if "label" in table.columns else "label"
    table.columns |= {"text": texts, name: labels}
    table.stated[name], table.description = SPANS, f"Tagged tokens, {table.description}"


def _lists(table: Table, name: str) -> list[list[str]]:
    """Return the lists at the top of a column, or none unless it holds only lists."""
    found = list(map(parse_list, table.sample(name))) if name in table.columns else []
    return [] if None in found else [items for items in found if items]


def _column_of_tags(table: Table) -> str:
    for name in dict.fromkeys([*_TAGS, *reversed(table.headers)]):
        tags = {tag for own in _lists(table, name) for tag in own}
        is_numbered = name == _TAGS[0] and all(map(str.isdigit, tags))
        if tags and (
            all(map(tokens.TAG.fullmatch, tags))
            or is_numbered
            or (name in _TAGS and tokens.OUTSIDE in tags)
        ):
            return name
    return ""
