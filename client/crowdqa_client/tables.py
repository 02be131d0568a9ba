"""Lists of rows that can become a DataFrame or a Hugging Face data set."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from .records import CONTENT
from .rows import MOMENTS, OWN, Row
from .schemas import Result

if TYPE_CHECKING:
    from datasets import Dataset
    from pandas import DataFrame

_Item = TypeVar("_Item", bound=Mapping[str, Any])
_OF_RESULT = ("task", "label", "confidence", "labels", "closed", "rests_on", "confidence_checked")
_OF_QUESTION = ("label", "confidence", "score", "low", "high", "texts")


class Table(list[_Item]):
    """A list of dicts, as the site sent them."""

    def to_dict(self) -> dict[str, list[Any]]:
        """Return each column's values. A row that lacks the column has None."""
        return _columns(self)

    def to_pandas(self) -> "DataFrame":
        """Return a DataFrame. Whole numbers and booleans stay so even where some are missing."""
        import pandas

        def typed(values: list[Any]) -> Any:
            if None in values and (types := set(map(type, values)) - {type(None)}) <= {int, bool}:
                return pandas.array(values) if len(types) == 1 else pandas.Series(values)
            if _has_several_offsets([value for value in values if value is not None]):
                return pandas.Series(pandas.to_datetime(values, utc=True))
            return pandas.Series(values)

        return pandas.DataFrame({name: typed(values) for name, values in self.to_dict().items()})

    def to_dataset(self) -> "Dataset":
        """Return a Hugging Face data set."""
        from datasets import Dataset

        return Dataset.from_dict(self.to_dict())


class Results(Table[Result]):
    """Each task's result. As a table it is flat, and has the tasks' own columns.

    `label` and `confidence` are the main question's. A project of several questions also has
    `NAME_label` and `NAME_confidence` for each. A task's own column whose name is taken is called
    `extra.NAME`.
    """

    def __init__(self, results: Iterable[Any], classes: Mapping[str, Sequence[str]]) -> None:
        super().__init__(map(_with_moments, results))
        self._classes = classes

    def to_dict(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {name: [] for name in _OF_RESULT}
        columns |= _columns(map(_flat, self))
        unused = [name for name in CONTENT if not any(columns.get(name, ()))]
        columns = {name: values for name, values in columns.items() if name not in unused}
        for name, values in _columns(result["extra"] for result in self).items():
            columns[OWN + name if name in columns else name] = values
        return columns

    def to_dataset(self) -> "Dataset":
        """Return a Hugging Face data set, in which a single choice is a ClassLabel."""
        from datasets import ClassLabel, Dataset, Features

        columns, features = self.to_dict(), {}
        for name, choices in self._classes.items():
            numbers: dict[Any, int | None] = {None: None} | {c: n for n, c in enumerate(choices)}
            # A task may have choices of its own, and then the column stays text.
            if name in columns and numbers.keys() >= set(columns[name]):
                columns[name] = [numbers[label] for label in columns[name]]
                features[name] = ClassLabel(names=list(choices))
        found = Dataset.from_dict(columns)
        return Dataset.from_dict(columns, Features(found.features | features))


def _has_several_offsets(values: list[Any]) -> bool:
    """Return whether these are times whose offsets differ, as summer's and winter's do."""
    are_times = all(isinstance(value, datetime) and value.tzinfo for value in values)
    return are_times and len({value.utcoffset() for value in values}) > 1


def _with_moments(result: Any) -> Any:
    for name, kind in result.pop("extra_types", {}).items():
        result["extra"][name] = MOMENTS[kind].fromisoformat(result["extra"][name])
    return result


def _flat(result: Mapping[str, Any]) -> Row:
    row = {name: result.get(name) for name in (*_OF_RESULT, *CONTENT)}
    answers = result["answers"]
    for question, answer in answers.items():
        prefix = f"{question}_" if len(answers) > 1 else ""
        row |= {prefix + name: answer[name] for name in _OF_QUESTION if name in answer}
    return row


def _columns(rows: Iterable[Mapping[str, Any]]) -> dict[str, list[Any]]:
    listed = list(rows)
    names = dict.fromkeys(name for row in listed for name in row)
    return {name: [row.get(name) for row in listed] for name in names}
