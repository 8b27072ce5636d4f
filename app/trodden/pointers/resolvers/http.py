"""A URL."""

import re
from typing import Annotated, Any, Literal, Self

import msgspec
from pydantic import BeforeValidator, Field, field_validator, model_validator

from trodden.domain.memory import Effect
from trodden.pointers.readable import Reader
from trodden.pointers.resolver import Args, Resolver, Result, Run, RunFailed, example
from trodden.providers.outbound import Call, Reply
from trodden.settings import Settings

HEADER_NAME = r"[A-Za-z0-9_-]{1,100}"
HEADER_VALUE = r"[!-~](?:[ -~]{0,8190}[!-~])?"
CLIENTS_OWN = ("host", "content-length", "transfer-encoding", "connection", "upgrade", "accept-encoding")
CredentialName = Annotated[str | None, Field(max_length=100, description="The name of a stored credential.")]

_SAFE = ("GET", "HEAD")
_FOR_CREDENTIALS = ("authorization", "proxy-authorization", "cookie")
_CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
# Many frameworks let a GET stand for another method in one of these ways.
_OVERRIDE_HEADERS = ("x-http-method-override", "x-http-method", "x-method-override")
_OVERRIDE_PARAMETER = re.compile(r"[?&]_method=", re.IGNORECASE)
_Method = Annotated[
    Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda method: str(method).upper())
]


class HttpArgs(Args):
    model_config = example({"url": "https://example.invalid/opening-hours"})

    url: str
    method: _Method = "GET"
    headers: dict[str, str] = Field({}, max_length=32)
    body: Any = Field(None, description="Text is sent as it is, and anything else as JSON.")
    credential: CredentialName = None
    raw: bool = Field(False, description="Give the reply's text, without reading it as HTML or JSON.")

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not (re.fullmatch(HEADER_NAME, name) and re.fullmatch(HEADER_VALUE, value)):
                raise ValueError("a header's name and value must be printable ASCII, on one line")
            if name.lower() in CLIENTS_OWN:
                raise ValueError(f"`{name}` is set by the client, so leave it out")
            if name.lower() in _FOR_CREDENTIALS:
                raise ValueError(f"store `{name}` with PUT /v1/credentials/{{name}}, and give that as `credential`")
        return {name.lower(): value for name, value in headers.items()}

    @model_validator(mode="after")
    def _body_suits_method(self) -> Self:
        if self.body is not None and self.method in _SAFE:
            raise ValueError(f"a {self.method} takes no `body`")
        return self


class Http(Resolver[HttpArgs]):
    name = "http"
    description = "A URL, as JSON or as readable text. GET and HEAD are reads, and any other method is a write."
    args = HttpArgs
    effect = "read"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._reader = Reader()

    def effect_of(self, args: HttpArgs, inputs: int) -> Effect:
        overridden = any(name in args.headers for name in _OVERRIDE_HEADERS) or _OVERRIDE_PARAMETER.search(args.url)
        return "read" if args.method in _SAFE and not overridden else "write"

    def url_of(self, args: HttpArgs) -> str:
        return args.url

    async def run(self, args: HttpArgs, run: Run) -> Result:
        headers = {_CONDITIONS[name]: value for name, value in run.validators.items()}
        body = None
        if args.body is not None:
            is_text = isinstance(args.body, str)
            body = args.body.encode() if is_text else msgspec.json.encode(args.body)
            headers["content-type"] = "text/plain; charset=utf-8" if is_text else "application/json"
        if run.approval:
            headers["idempotency-key"] = run.approval
        call = Call(url=args.url, method=args.method, headers=headers | args.headers, body=body, secret=run.secret)
        reply = await run.outbound.send(call)
        if reply.status == 304 and run.validators:
            return Result(unchanged=True, validators=run.validators)
        if run.approval:
            return Result(value=await self._outcome(reply, args))
        require_success(reply, had_secret=run.secret is not None)
        validators = {name: reply.headers[name] for name in _CONDITIONS if name in reply.headers}
        sendable = {name: value for name, value in validators.items() if re.fullmatch(HEADER_VALUE, value)}
        return Result(value=await self._value(reply, args), validators=sendable)

    async def _value(self, reply: Reply, args: HttpArgs) -> Any:
        if not reply.body:
            return {"status": reply.status}
        return await self._reader.read(reply.body, reply.headers.get("content-type", ""), raw=args.raw)

    async def _outcome(self, reply: Reply, args: HttpArgs) -> Any:
        """A write that took effect must not look like a failure, or someone will approve it again."""
        if reply.status not in (302, 303):
            require_success(reply)
        try:
            return await self._value(reply, args)
        except RunFailed:
            return {"status": reply.status}


def require_success(reply: Reply, *, had_secret: bool = False) -> None:
    if not 200 <= reply.status < 300:
        dropped = " A credential does not follow a redirect: use the final URL." * (had_secret and reply.redirected)
        raise RunFailed(f"The server answered HTTP {reply.status}.{dropped}")
