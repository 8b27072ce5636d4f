"""Stored content."""

import binascii
from base64 import b64decode, b64encode
from typing import Any, Self

from pydantic import Field, model_validator

from trodden.domain.errors import Invalid
from trodden.pointers.resolver import Args, Resolver, Result, Run, RunFailed, example
from trodden.pointers.values import Value, encode, screen


class BlobArgs(Args):
    """Exactly one of `text`, `json` and `base64`."""

    model_config = example({"text": "The spare key is with the neighbour."})

    text: str | None = None
    data: Any = Field(None, alias="json")
    base64: str | None = Field(None, description="Bytes. Those that are UTF-8 text are kept as text.")
    media_type: str = Field("application/octet-stream", pattern=r"^[\w.+-]{1,100}/[\w.+-]{1,100}$")

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if sum(content is not None for content in (self.text, self.data, self.base64)) != 1:
            raise ValueError("give exactly one of `text`, `json` and `base64`")
        return self


class Blob(Resolver[BlobArgs]):
    name = "blob"
    description = "Text, JSON or bytes that you store. It counts against the quota, and is never evicted."
    args = BlobArgs
    effect = "pure"
    runs = "never"

    async def run(self, args: BlobArgs, run: Run) -> Result:
        return Result(value=_content(args).data)


def read_blob(args: BlobArgs) -> tuple[Value, dict[str, Any], dict[str, Any]]:
    """Its value, the arguments that name it, and the note of them that its recipe keeps."""
    try:
        value = _content(args)
        size = len(encode(value))
    except RunFailed as error:
        raise Invalid(f"pointer.args: {error} Store it in parts.") from None
    form = "text" if isinstance(value.data, str) else "json" if args.base64 is None else "base64"
    return value, args_of(form, value.data), {"form": form, "bytes": size}


def args_of(form: str, data: Any) -> dict[str, Any]:
    """The arguments of the blob that has this value."""
    return dict(data) if form == "base64" else {form: data}


def _content(args: BlobArgs) -> Value:
    if args.base64 is None:
        return screen(args.data if args.text is None else args.text)
    try:
        content = b64decode("".join(args.base64.split()), validate=True)
    except (binascii.Error, ValueError):
        raise Invalid("pointer.args.base64 is not base64. Use the standard alphabet, with padding.") from None
    try:
        if b"\x00" not in content:
            return screen(content.decode())
    except UnicodeDecodeError:
        pass
    return Value({"media_type": args.media_type, "base64": b64encode(content).decode()})
