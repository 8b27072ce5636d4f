"""The FastAPI application."""

from fastapi import FastAPI

from trodden import __version__
from trodden.api.docs import DESCRIPTION, add_docs
from trodden.api.mcp import endpoint as mcp
from trodden.api.mem0 import routes as mem0
from trodden.api.problems import handle_errors
from trodden.api.requests import Requests
from trodden.api.routes import (
    claims,
    governance,
    hooks,
    links,
    memories,
    metrics,
    overview,
    pointers,
    probes,
    recalls,
    remember,
    resolve,
    subscriptions,
    transfer,
    users,
)
from trodden.api.ui.routes import add_inspector
from trodden.service.core import Service

# They are tried in turn, so the busiest come first. The rest are in the order in which a newcomer would try them.
_ROUTERS = (
    remember.router,
    resolve.router,
    probes.router,
    recalls.router,
    memories.router,
    overview.router,
    claims.router,
    governance.router,
    links.router,
    transfer.router,
    hooks.router,
    hooks.receiver,
    subscriptions.router,
    pointers.router,
    users.router,
    metrics.router,
    mem0.router,
)


def _tags() -> list[str]:
    return [str(tag) for router in _ROUTERS if router is not probes.router for tag in router.tags]


def create_app(service: Service | None) -> FastAPI:
    """With no service, the app can only describe itself."""
    app = FastAPI(
        title="Trodden",
        version=__version__,
        description=DESCRIPTION,
        openapi_tags=[{"name": tag} for tag in dict.fromkeys(_tags())],
        docs_url=None,
        redoc_url=None,
        # FastAPI's own would record query strings and the messages of exceptions, which can hold remembered text.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.add_middleware(Requests)
    handle_errors(app)
    for router in _ROUTERS:
        app.include_router(router)
    app.router.routes.extend(mcp.ROUTES)
    add_docs(app)
    add_inspector(app)
    return app
