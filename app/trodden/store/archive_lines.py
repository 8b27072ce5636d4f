"""Trodden's export as JSON Lines: a header, then one row a line, then a line that says how many there were."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import IO, Annotated, Any, Literal, get_type_hints

import msgspec
from sqlalchemy import ARRAY, BigInteger, Column, Table
from sqlalchemy.types import TypeEngine

from trodden.domain.errors import Invalid
from trodden.domain.json_size import has_more_values
from trodden.domain.limits import MAX_BODY_BYTES, MAX_NESTING, MAX_RECORD_VALUES
from trodden.domain.memory import Category
from trodden.domain.record import Event, Record
from trodden.domain.trace import Trace
from trodden.domain.user import HASH_KEY_BYTES, Mode, User
from trodden.store.archive import BATCH, SHAPES, Row

_RECORDS: dict[str, type] = {"memories": Record, "events": Event, "traces": Trace}
"""Where a record says more of a column than its SQL type does."""
_BATCH_CHARS = 2_000_000
_EARLIEST, _LATEST = datetime(1, 2, 1, tzinfo=UTC), datetime(9999, 12, 1, tzinfo=UTC)
_MEND = "Send the file as GET /v1/export gave it. Nothing was imported."


class Header(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal["trodden"]
    version: Literal[1]
    user: str
    name: str | None
    timezone: str
    consents: dict[Category, Mode]
    hash_key: Annotated[bytes, msgspec.Meta(min_length=HASH_KEY_BYTES, max_length=HASH_KEY_BYTES)]
    """Goes with the rows, so that a history sent again is still known after the move."""


def header_line(user: User) -> bytes:
    header = Header(
        format="trodden",
        version=1,
        user=user.handle,
        name=user.name,
        timezone=user.timezone,
        consents={
            category: user.mode(category) for category in sorted(user.categories("allow") | user.categories("deny"))
        },
        hash_key=user.hash_key.ljust(HASH_KEY_BYTES, b"\0"),
    )
    return msgspec.json.encode(header) + b"\n"


def row_lines(table: Table, rows: Sequence[Row]) -> bytes:
    lines = [{"table": str(table.name), **row} for row in rows]
    for line in lines if table.name == "memories" else ():
        line["length"] = len(line["text"])
    return msgspec.json.Encoder().encode_lines(lines)


def end_line(rows: int) -> bytes:
    return msgspec.json.encode({"end": True, "rows": rows}) + b"\n"


class Reader:
    """Reads an export, a batch at a time. Each fault is an `Invalid` that gives the line, and none of its words."""

    def __init__(self, file: IO[bytes]) -> None:
        file.seek(0)
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self._text = io.TextIOWrapper(file, encoding, "surrogateescape" if "8" in encoding else "replace")
        self.line = self._chars = 0
        first = self._next()
        if first is None:
            raise Invalid(f"The body is empty. {_MEND}")
        self.header: Header = self._convert(first, Header)

    def batches(self) -> Iterator[tuple[Table, list[Row]]]:
        order = {name: place for place, name in enumerate(SHAPES)}
        name, batch, count = next(iter(SHAPES)), list[Row](), 0
        while (line := self._next()) is not None and line.keys() != {"end", "rows"}:
            following = line.pop("table", None)
            if not isinstance(following, str) or following not in order:
                raise self._fault("`table` is missing, or names one that this version of Trodden does not have")
            if following == "memories" != name:
                raise self._fault("the memories must come before all other rows")
            if batch and (following != name or len(batch) >= BATCH or self._chars > _BATCH_CHARS):
                yield SHAPES[name], batch
                batch, self._chars = [], 0
            name, count = following, count + 1
            batch.append(self._row(name, line))
        if line is None:
            raise self._fault("the export stops here, with no end line, so it was cut short")
        if line.get("rows") != count:
            raise self._fault(f"the end line gives another number of rows than the {count:,} before it")
        if self._next() is not None:
            raise self._fault("more follows the end line; import one export at a time")
        if batch:
            yield SHAPES[name], batch

    def _row(self, name: str, line: dict[str, Any]) -> Row:
        length = line.pop("length", None) if name == "memories" else None
        row = msgspec.structs.asdict(self._convert(line, _shape(name)))
        # Spans are offsets, so in an edited turn they would hide and erase the wrong words.
        if name == "memories" and row["layer"] == "episodic" and len(row["text"]) != length:
            raise self._fault("the turn's text is not of its `length`; correct or delete it after importing instead")
        if name == "sources" and not 0 <= row["start"] <= row["end"]:
            raise self._fault("`start` and `end` are not a span")
        if any(isinstance(value, datetime) and not _EARLIEST < value < _LATEST for value in row.values()):
            raise self._fault("a time is at the very end of the calendar")
        return row

    def _next(self) -> dict[str, Any] | None:
        while text := self._text.readline(MAX_BODY_BYTES):
            self.line += 1
            self._chars += len(text)
            if not text.strip():
                continue
            if has_more_values(text, MAX_RECORD_VALUES):
                raise self._fault(f"it holds more than {MAX_RECORD_VALUES:,} values")
            try:
                return msgspec.json.decode(text, type=dict[str, Any])
            except UnicodeError:
                raise self._fault("it is not UTF-8") from None
            except (msgspec.DecodeError, RecursionError):
                raise self._fault("it is not one whole JSON object") from None
        return None

    def _convert(self, line: Mapping[str, Any], shape: type) -> Any:
        # A row holds a caller's values about as deep as the request did.
        if not _storable(line, MAX_NESTING + 2):
            raise self._fault("a value cannot be stored: it holds a NUL character, or is nested too deeply")
        try:
            return msgspec.convert(line, shape)
        except msgspec.ValidationError as error:
            cause, _, place = str(error).rpartition(" - at ")
            # Such a message would quote the value.
            raise self._fault(
                f"{place.replace('$.', '')} has a wrong type or value" if cause else place[:120]
            ) from None

    def _fault(self, cause: str) -> Invalid:
        return Invalid(f"Line {self.line}: {cause}. {_MEND}")


def _storable(value: Any, levels: int) -> bool:
    if isinstance(value, dict | list):
        inner = [*value, *value.values()] if isinstance(value, dict) else value
        return levels > 0 and all(_storable(item, levels - 1) for item in inner)
    return not (isinstance(value, str) and "\x00" in value)


@cache
def _shape(name: str) -> type:
    known = get_type_hints(_RECORDS[name]) if name in _RECORDS else {}
    columns = [column for column in SHAPES[name].c if column.name != "user_id"]
    return msgspec.defstruct(
        name, [_field(column, known) for column in columns], kw_only=True, forbid_unknown_fields=True
    )


def _field(column: Column[Any], known: Mapping[str, Any]) -> Any:
    kind = _python_type(column.type)
    if column.name in known and kind not in (_Moment, _Long):
        kind = known[column.name]
    return (
        (str(column.name), kind | None if kind is not Any else Any, None)
        if column.nullable
        else (str(column.name), kind)
    )


_Moment = Annotated[datetime, msgspec.Meta(tz=True)]
_Long = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


def _python_type(kind: TypeEngine[Any]) -> Any:
    if isinstance(kind, ARRAY):
        return list[_python_type(kind.item_type)]  # type: ignore[misc]
    if isinstance(kind, BigInteger):
        return _Long
    return {datetime: _Moment, dict: Any, object: Any}.get(kind.python_type, kind.python_type)
