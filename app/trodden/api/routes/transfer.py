from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.body import stream_body
from trodden.api.schemas.base import Reply
from trodden.domain.ids import DEFAULT_USER, user_id_of
from trodden.domain.limits import MAX_IMPORT_BYTES
from trodden.domain.user import User
from trodden.service import exporting, importing
from trodden.store.archive_lines import end_line, header_line

router = keyed_router("Export and import")
_EMPTY_EXPORT = header_line(User(user_id=user_id_of(DEFAULT_USER), handle=DEFAULT_USER)) + end_line(0)


class JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


_FILE = {"content": {JsonLines.media_type: {"schema": {"type": "string"}, "example": _EMPTY_EXPORT.decode()}}}


class Imported(Reply):
    format: str
    added: int = Field(description="Memories that are new here.")
    skipped: int = Field(description="Memories that were here already, or were deleted here.")
    pending: int = Field(description="Memories with work still to do. GET /v1/status follows it.")


@router.get("/export", response_class=JsonLines, openapi_extra=needs("govern"))
async def export_everything(call: Keyed) -> JsonLines:
    """Everything about the user as JSON Lines, with what is revoked or withheld. It holds no keys."""
    headers = {"Content-Disposition": 'attachment; filename="trodden.jsonl"', "Cache-Control": "no-store"}
    return JsonLines(await exporting.export(call.service, call.caller), headers=headers)


@router.post("/import", openapi_extra={**needs("govern", idempotent=True), "requestBody": _FILE})
async def import_file(request: Request, call: Keyed) -> Imported:
    """Send an export as the body. Sending it twice adds nothing."""
    chunks = stream_body(request, MAX_IMPORT_BYTES)
    return Imported.model_validate(await importing.import_file(call.service, call.caller, chunks))
