"""What the model is asked to answer, and reading it."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from trodden.domain.claim import Change
from trodden.domain.text import clean
from trodden.providers.language import BadReply

_OPENING = re.compile(r'\{\s{0,80}"claims"')
_MOST_OPENINGS = 20


def _clean(value: object) -> object:
    return " ".join(clean(value).split()) if isinstance(value, str) else value


Words = Annotated[str, BeforeValidator(_clean)]


def _strict(schema: dict[str, Any]) -> None:
    """Providers take a schema only if it requires every field and allows no other. Reading is more lenient."""
    fields = schema["properties"]
    for field in fields.values():
        field.pop("default", None)
    schema.update(required=list(fields), additionalProperties=False)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_extra=_strict, coerce_numbers_to_str=True)


class Named(_Part):
    name: Words | None = None
    kind: Literal["person", "place", "organisation", "thing"]
    relation: Words | None = None
    is_subject: bool = False


class Found(_Part):
    turn: int
    quote: Words
    text: Words
    kind: Literal["fact", "preference", "event", "commitment", "procedure"] = "fact"
    subject: Words | None = None
    attribute: Words | None = None
    value: Words | None = None
    negated: bool = False
    change: Change = "none"
    future: bool = False
    hedged: bool = False
    mentions: list[Named] = []


class Answer(_Part):
    claims: list[Found]


SCHEMA = Answer.model_json_schema()


def read_answer(text: str) -> list[Found]:
    """Servers that ignore the schema wrap the JSON in a fence or in prose, which may rehearse it first."""
    # A chat template can swallow the opening tag of a think block.
    thoughts, closed, rest = text.partition("</think>\n")
    text = rest if closed else thoughts
    for opening in reversed(list(_OPENING.finditer(text))[-_MOST_OPENINGS:]):
        try:
            return Answer.model_validate(json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0]).claims
        except (ValidationError, ValueError, RecursionError):
            continue
    raise BadReply("The language model did not answer with the JSON asked for. Use a model with structured output.")
