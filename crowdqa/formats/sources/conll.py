"""Read CoNLL, which has a token and its tags on each line, and an empty line after a sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

from .. import tokens
from ..cells import content_key
from ..errors import FormatError, Notes, quoted
from ..mapping import Column
from ..table import Item, Table
from ..tools.regions import SPANS, name_annotators
from .nested import records_table

SUFFIXES = (".conll", ".conll03", ".iob", ".iob2", ".bio")
_Line = tuple[int, list[str]]
_FIELD = re.compile(r"[^ \t]+")
_SAMPLE_CHARS, _SAMPLE_SENTENCES = 2**16, 200


def is_conll(text: str, name: str) -> bool:
    """Return whether a file is named as CoNLL, or starts with sentences of tagged tokens."""
    start = text[:_SAMPLE_CHARS].replace("\r", "\n")
    start = start.rpartition("\n")[0] if len(text) > _SAMPLE_CHARS else start
    if name.lower().endswith(SUFFIXES) or start.startswith("-DOCSTART-"):
        return True
    lines = [fields for own in islice(_sentences(start), _SAMPLE_SENTENCES) for _, fields in own]
    is_tagged = all(len(fields) > 1 and tokens.TAG.fullmatch(fields[-1]) for fields in lines)
    return is_tagged and any(len(fields[-1]) > 2 for fields in lines)


def conll_table(text: str, encoding: str, notes: Notes) -> Table:
    """Return a row for each sentence. The last column of tags is its label."""
    table = Table(f"CoNLL, {encoding}")
    # Label Studio repeats a sentence for each annotation. In a corpus, a repeat is another task.
    records = list(_records(text, table, are_repeats_shared=" -X- _ " in text[:_SAMPLE_CHARS]))
    name_annotators(records, "sentence", notes)
    table.stated["label"] = SPANS
    return records_table(iter(records), table, notes)


def _sentences(text: str) -> Iterator[list[_Line]]:
    lines = enumerate(map(_FIELD.findall, re.split("\r\n?|\n", text)), 1)
    for is_filled, group in groupby(lines, lambda line: line[1][:1] not in ([], ["-DOCSTART-"])):
        # A line that starts with # is a comment, unless it ends with a tag.
        own = [(n, f) for n, f in group if is_filled and (f[0][0] != "#" or _is_tag(f[-1]))]
        if own:
            yield own


def _is_tag(field: str) -> bool:
    return bool(tokens.TAG.fullmatch(field))


def _records(text: str, table: Table, *, are_repeats_shared: bool) -> Iterator[Item]:
    seen = Counter[str]()
    for lines in _sentences(text):
        width = len(lines[0][1])
        for number, fields in lines:
            if len(fields) != width or width < 2 or not _is_tag(fields[-1]):
                raise FormatError(
                    f"Line {number} is {quoted(' '.join(fields))}. In CoNLL, each line has a token "
                    "first, a tag such as B-PER or O last, and as many columns as the others."
                )
        words, *others, tags = zip(*(fields for _, fields in lines), strict=True)
        if words[0] == "1" and others and all(map(str.isdigit, words)):
            words = others[0]  # The first column only numbers the tokens.
        sentence = tokens.joined(words)
        places, key = tokens.placed(words, sentence) or [], content_key([sentence])
        seen[key] += 1
        record = {
            "task": key if seen[key] == 1 or are_repeats_shared else f"{key} ({seen[key]})",
            "text": sentence,
            "tokens": list(words),
            "label": tokens.spans_of(tags, places),
        }
        for at, column in enumerate(others, 2):
            if all(map(_is_tag, column)):
                record[f"column {at}"] = tokens.spans_of(column, places)
                table.stated[f"column {at}"] = Column("ignore", reason="The last tags are read")
        yield lines[0][0], record
