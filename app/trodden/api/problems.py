"""Errors as RFC 9457 problem documents, in replies and in the OpenAPI document."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from trodden.domain.errors import Invalid, RequestError, Unauthenticated
from trodden.domain.text import clean

MEDIA_TYPE = "application/problem+json"
_MOST_CAUSES = 5


class Problem(BaseModel):
    type: str
    title: str
    status: int
    code: str = Field(description="Stable. Branch on this.")
    detail: str = Field(description="The cause, and the mend.")


def documented(*errors: type[RequestError]) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {error.status: {"description": f"`{error.code}`: {error.title}", "content": content} for error in errors}


def problem(status: int, code: str, title: str, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    body = Problem(type=f"urn:trodden:{code}", title=title, status=status, code=code, detail=clean(detail))
    return JSONResponse(body.model_dump(), status, headers, MEDIA_TYPE)


def reply_to(error: RequestError) -> JSONResponse:
    headers = {} if error.retry_after_s is None else {"Retry-After": str(error.retry_after_s)}
    if isinstance(error, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    return problem(error.status, error.code, error.title, error.detail, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestError)
    async def refused(_: Request, error: RequestError) -> JSONResponse:
        return reply_to(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        return reply_to(Invalid(" ".join(_cause(item) for item in error.errors()[:_MOST_CAUSES])))

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> JSONResponse:
        status = HTTPStatus(error.status_code)
        detail = f"{error.detail}. /docs lists the routes and their methods."
        return problem(status.value, status.name.lower(), status.phrase, detail, dict(error.headers or {}))


def invalid(error: ValidationError) -> Invalid:
    """For a body that FastAPI did not validate itself."""
    causes = [{**item, "loc": ("body", *item["loc"])} for item in error.errors()[:_MOST_CAUSES]]
    return Invalid(" ".join(map(_cause, causes)))


def _cause(item: dict[str, Any]) -> str:
    """Names the field, and never repeats its value."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in item["loc"][1:])
    place = "".join(steps).lstrip(".") or "body"
    if item["type"] == "extra_forbidden":
        return f"{place}: unknown field. Remove it, or check its spelling."
    return f"{place}: {item['msg'].removeprefix('Value error, ').rstrip('.')}."
