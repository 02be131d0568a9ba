"""Values, lists and columns, in the forms that each database takes and plans well."""

import json
import re
from datetime import datetime
from decimal import Decimal
from typing import Any, TypeVar

from django.db import connection
from django.db.models import (
    DateTimeField,
    Expression,
    ExpressionWrapper,
    F,
    Field,
    FloatField,
    Func,
    IntegerField,
    JSONField,
    Lookup,
    Model,
    QuerySet,
    Subquery,
    TextField,
)

_Row = TypeVar("_Row", bound=Model)
_MOMENT: Field = DateTimeField()
# An index can't hold a long text, so those on answers hold this many characters of each.
INDEXED_START = 60


class OneOf(Lookup):
    """A lookup like `__in` that sends its list as one parameter, to keep the query small."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        left, before = self.process_lhs(compiler, connection)
        values = [*before, adapted(self.rhs)]
        if connection.vendor == "postgresql":
            return f"{left} = ANY(%s::{array_type(self.lhs.output_field)})", values
        return f"{left} IN (SELECT value FROM json_each(%s))", values


class JsonText(Func):
    """An expression for the text under one key of a JSON object.

    Django's own lookup won't do, because it treats a key of digits as an index into a list.
    """

    output_field = TextField()

    def __init__(self, field: str, key: str) -> None:
        super().__init__(F(field))
        self.key = key

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        column, values = compiler.compile(self.get_source_expressions()[0])
        if connection.vendor == "postgresql":
            return f"({column} ->> %s::text)", [*values, self.key]
        if self.key.isdecimal():  # This is quicker, but a path can't spell every other key.
            return f"json_extract({column}, %s)", [*values, f'$."{self.key}"']
        return f"(SELECT value FROM json_each({column}) WHERE key = %s)", [*values, self.key]


class WithJsonText(Func):
    """An expression for a JSON object with one key set to this text. The key is a number."""

    output_field = JSONField()

    def __init__(self, field: str, key: int, text: str) -> None:
        super().__init__(F(field))
        self.key, self.text = key, text

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        column, values = compiler.compile(self.get_source_expressions()[0])
        if connection.vendor == "postgresql":
            sql = f"jsonb_set({column}, '{{{self.key}}}', to_jsonb(%s::text))"
        else:
            sql = f"json_set({column}, '$.\"{self.key}\"', %s)"
        return sql, [*values, self.text]


class WithoutJsonKey(Func):
    """An expression for a JSON object with one key removed. The key is a number."""

    output_field = JSONField()

    def __init__(self, field: str, key: int) -> None:
        super().__init__(F(field))
        self.key = key

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        column, values = compiler.compile(self.get_source_expressions()[0])
        if connection.vendor == "postgresql":
            return f"({column} - '{self.key}'::text)", values
        return f"json_remove({column}, '$.\"{self.key}\"')", values


class IsAmong(Lookup):
    """The condition that a column or a JsonText is one of some texts.

    On PostgreSQL it is written so as to use the indexes that migration 0030 makes for filters.
    """

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        texts = list(self.rhs)
        if connection.vendor != "postgresql" or not texts:
            return OneOf(self.lhs, texts).as_sql(compiler, connection)
        if isinstance(self.lhs, JsonText):
            column, own = compiler.compile(self.lhs.get_source_expressions()[0])
            objects = [json.dumps({self.lhs.key: text}) for text in texts]
            return f"{column} @> ANY(%s::jsonb[])", [*own, objects]
        column, own = self.process_lhs(compiler, connection)
        begins = f"left({column}, {INDEXED_START}) = ANY(%s::text[])"
        starts = [text[:INDEXED_START] for text in texts]
        if max(map(len, texts)) < INDEXED_START:
            return begins, [*own, starts]
        return f"({begins} AND {column} = ANY(%s::text[]))", [*own, starts, *own, texts]


class Holds(Lookup):
    """The condition that a text contains another, in any case."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        left, values = self.process_lhs(compiler, connection)
        holds, pattern = _holds(left, self.rhs, connection)
        return holds, [*values, *pattern]


class AnyHolds(Holds):
    """The condition that any of a JSON object's texts contains another, in any case."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, own = self.process_lhs(compiler, connection)
        if connection.vendor != "postgresql":
            holds, values = _holds("value", self.rhs, connection)
            return f"EXISTS (SELECT 1 FROM json_each({column}) WHERE {holds})", [*own, *values]
        # With a subquery, PostgreSQL could not share the work between processors.
        path = f"$.* ? (@ like_regex {json.dumps(_in_any_case(self.rhs), ensure_ascii=False)})"
        # Looking at the JSON as one text is several times quicker, and rules out most rows.
        as_json = json.dumps(self.rhs, ensure_ascii=False)[1:-1]
        rough, values = _holds(f"{column}::text", as_json, connection)
        return f"({rough} AND {column} @? %s::jsonpath)", [*own, *values, *own, path]


def _holds(left: str, text: str, connection: Any) -> tuple[str, list[str]]:
    postgres = connection.vendor == "postgresql"
    # Whether LIKE knows the case of any other letters depends on the database and its locale.
    if not all(char.isascii() or char.lower() == char.upper() for char in text):
        return f"{left} {'~' if postgres else 'REGEXP'} %s", [_in_any_case(text)]
    pattern = "%" + re.sub(r"[\\%_]", r"\\\g<0>", text) + "%"
    return f"{left} {'ILIKE' if postgres else 'LIKE'} %s ESCAPE '\\'", [pattern]


def _in_any_case(text: str) -> str:
    """Return a regular expression for a text, which both databases read alike."""

    def either(char: str) -> str:
        cases = {case for case in (char, char.lower(), char.upper()) if len(case) == 1}
        return f"[{''.join(sorted(cases))}]" if len(cases) > 1 else re.escape(char)

    return "".join(map(either, text))


class AsNumber(Func):
    """An expression for the number that a text spells, which is NULL if it spells none."""

    output_field = FloatField()
    # A longer text or exponent could be too large for a float, which PostgreSQL refuses.
    _NUMBER, _LONGEST = r"^[-+]?[0-9]*[.]?[0-9]+([eE][-+]?[0-9][0-9]?)?$", 100

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        text, values = compiler.compile(self.get_source_expressions()[0])
        matches = "~" if connection.vendor == "postgresql" else "REGEXP"
        is_number = f"{text} {matches} '{self._NUMBER}' AND length({text}) < {self._LONGEST}"
        return f"CASE WHEN {is_number} THEN CAST({text} AS float) END", [*values] * 3


def is_storable(text: str) -> bool:
    """Return whether a text can be sent to the database.

    PostgreSQL refuses a NUL even in a query, and no database takes an unpaired surrogate.
    """
    return "\0" not in text and (text.isascii() or not re.search("[\ud800-\udfff]", text))


def matching(rows: QuerySet[_Row], **texts: str) -> QuerySet[_Row]:
    """Filter rows by text from a request. Text that could not be stored matches nothing."""
    return rows.filter(**texts) if all(map(is_storable, texts.values())) else rows.none()


def count_of(rows: QuerySet) -> Subquery:
    """Return a subquery that counts the rows, and that may refer to the outer query."""
    return Subquery(rows.values(n=Func("pk", function="COUNT", output_field=IntegerField())))


def unindexed(name: str) -> Expression:
    """Refer to an integer column in a way that keeps the database from using its index.

    PostgreSQL takes a new project or worker to have no rows, and may then read them all for each
    row of another table.
    """
    return ExpressionWrapper(F(name) + 0, IntegerField())


def array_type(field: Field) -> str:
    """Return PostgreSQL's type for an array of this field.

    The type has no length, since a cast would silently truncate a long value.
    """
    return f"{str(field.db_type(connection)).partition('(')[0]}[]"


def adapted(value: Any) -> Any:
    if isinstance(value, datetime):
        return _MOMENT.get_db_prep_value(value, connection, prepared=True)
    if isinstance(value, list) and connection.vendor != "postgresql":
        return json.dumps(value)
    return str(value) if isinstance(value, Decimal) else value
