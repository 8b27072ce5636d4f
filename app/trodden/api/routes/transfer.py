from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.body import stream_body
from trodden.api.schemas.base import Reply
from trodden.domain.errors import RequestError
from trodden.domain.ids import DEFAULT_USER, user_id_of
from trodden.domain.imports import ImportFormat, ImportOptions, ImportReport
from trodden.domain.limits import MAX_IMPORT_BYTES
from trodden.domain.user import User
from trodden.service import exporting, importing
from trodden.service.history_import import MOST_PROBLEMS
from trodden.store.archive_lines import end_line, header_line

router = keyed_router("Export and import")
_EMPTY_EXPORT = header_line(User(user_id=user_id_of(DEFAULT_USER), handle=DEFAULT_USER)) + end_line(0)


class JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


_FILE = {"content": {JsonLines.media_type: {"schema": {"type": "string"}, "example": _EMPTY_EXPORT.decode()}}}


class ImportProblem(Reply):
    position: str
    detail: str


class Imported(Reply):
    status: Literal["running", "done", "failed"] = Field(description="Other than `done` only in lines of progress.")
    format: ImportFormat
    progress: float = Field(description="The share of the file that has been read, 0 to 1.")
    added: int = Field(description="Memories that are new here.")
    skipped: int = Field(description="Memories that were here already, or were deleted here.")
    rejected: int = Field(description="Records that could not be read.")
    problems: list[ImportProblem] = Field(description=f"The first {MOST_PROBLEMS} of those.")
    warnings: list[str]
    pending: int = Field(description="Memories with work still to do. GET /v1/status follows it.")
    error: str | None


@router.get("/export", response_class=JsonLines, openapi_extra=needs("govern"))
async def export_everything(call: Keyed) -> JsonLines:
    """Everything about the user as JSON Lines, with what is revoked or withheld. It holds no keys."""
    headers = {"Content-Disposition": 'attachment; filename="trodden.jsonl"', "Cache-Control": "no-store"}
    return JsonLines(await exporting.export(call.service, call.caller), headers=headers)


@router.post(
    "/import", response_model=Imported, openapi_extra={**needs("govern", idempotent=True), "requestBody": _FILE}
)
async def import_file(
    request: Request,
    call: Keyed,
    encoding: Annotated[str | None, Query(max_length=40, description="Of a file that is not Unicode.")] = None,
    mem0_user: Annotated[str | None, Query(description="Whose memories to take from a Mem0 dump; `*` for all.")] = None,
) -> Imported | JsonLines:
    """Send an export of Trodden, ChatGPT, Claude or Mem0 as the body. Sending it twice adds nothing.

    With `Accept: application/x-ndjson`, the reply is one such report a line, as the import goes on.
    """
    options = ImportOptions(encoding=encoding, mem0_user=mem0_user)
    reports = importing.import_file(call.service, call.caller, stream_body(request, MAX_IMPORT_BYTES), options)
    # The first comes before any reply, so that a file which cannot be read at all gets an error's status.
    report = await anext(reports)
    if JsonLines.media_type in request.headers.get("accept", ""):
        return JsonLines(_lines(report, reports), headers={"X-Accel-Buffering": "no"})
    async for later in reports:
        report = later
    return Imported.model_validate(report)


async def _lines(report: ImportReport, reports: AsyncGenerator[ImportReport]) -> AsyncIterator[str]:
    async with aclosing(reports):
        yield _line(report)
        try:
            async for later in reports:
                yield _line(report := later)
        except RequestError as error:
            yield _line(replace(report, status="failed", error=error.detail))


def _line(report: ImportReport) -> str:
    return Imported.model_validate(report).model_dump_json() + "\n"
