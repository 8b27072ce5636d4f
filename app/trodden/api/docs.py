"""The OpenAPI document, and Swagger UI from files that are installed with Trodden."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from trodden.api.problems import Problem

DESCRIPTION = """\
Memory for AI agents: send what happened, and later ask what matters now.

Press **Authorize** and paste a key, then try **remember** first. The other examples use the id `latest`,
which stands for the newest thing of its kind.
"""


def add_docs(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return document

    app.openapi = openapi  # type: ignore[method-assign]

    # Found and not imported: the package's code is for other web frameworks.
    package = find_spec("swagger_ui")
    assert package is not None and package.origin is not None
    app.mount("/docs/assets", StaticFiles(directory=Path(package.origin).with_name("static")))

    @app.get("/docs", include_in_schema=False)
    async def swagger_ui() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="Trodden",
            swagger_js_url="docs/assets/swagger-ui-bundle.js",
            swagger_css_url="docs/assets/swagger-ui.css",
            swagger_favicon_url="docs/assets/favicon-32x32.png",
            swagger_ui_parameters={"validatorUrl": None},
        )

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")
