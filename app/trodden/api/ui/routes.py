"""Serves the page under a strict Content-Security-Policy, and trades a sign-in link's ticket for a session."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from trodden.api.access import service_of

_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    # With no policy allowed either, the browser refuses every way of turning a string into markup.
    "require-trusted-types-for 'script'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    # The files have no version in their names, so modules of two releases must not meet in a browser's cache.
    "Cache-Control": "no-cache",
}


class _Page(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        if path.endswith(".js"):  # some systems' tables call it plain text, which a browser will not run
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").partition(" ")[2].strip()


def add_inspector(app: FastAPI) -> None:
    @app.post("/ui/session", include_in_schema=False)
    async def begin_session(request: Request) -> JSONResponse:
        key = service_of(request).sign_in.redeem(_bearer(request))
        return JSONResponse({"key": key}, headers={"Cache-Control": "no-store"})

    @app.delete("/ui/session", status_code=204, include_in_schema=False)
    async def end_session(request: Request) -> None:
        service_of(request).sign_in.end(_bearer(request))

    @app.get("/ui", include_in_schema=False)
    async def inspector() -> RedirectResponse:
        return RedirectResponse("ui/")  # relative, so that it holds behind a proxy

    app.mount("/ui", _Page(directory=Path(__file__).with_name("static"), html=True))
