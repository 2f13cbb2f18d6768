"""The API and the pages as one application, behind the guard."""

import secrets
from importlib import import_module
from pathlib import Path

from fastapi import Depends, FastAPI, Response
from fastapi.staticfiles import StaticFiles
from nicegui import app as pages
from nicegui import ui
from nicegui.storage import Storage
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.types import ASGIApp

from orchestrator.app.uploads import web_dir
from orchestrator.version import VERSION
from orchestrator.web.api import accounts, datasets, results, sweeps, workbench
from orchestrator.web.api.common import ERRORS, answer_failures, gives, refuse_unknown_parameters
from orchestrator.web.guard import Guard, Rules
from orchestrator.web.pages.frame import not_found
from orchestrator.web.site import Site

_STATIC = Path(__file__).with_name("static")
_PAGES = ("home", "playground", "datasets", "dataset", "editor", "variables", "evaluate", "results", "accounts")
_BROWSER_COOKIE = {"session_cookie": "infersweep_browser", "max_age": 365 * 86_400}
_RECONNECT_S = 15


def create_app(site: Site, rules: Rules) -> ASGIApp:
    """Build the application. Call it once in a process, since NiceGUI's application is a global."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="infersweep", version=VERSION, docs_url=None, redoc_url=None, separate_input_output_schemas=False
    )
    app.state.site = pages.state.site = site
    for module in (sweeps, results, workbench, datasets, accounts):
        app.include_router(
            module.router, prefix="/api", responses=ERRORS, dependencies=[Depends(refuse_unknown_parameters)]
        )

    @app.get("/healthz", tags=["server"])
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/metrics", tags=["server"], **gives("text/plain"))
    def metrics() -> Response:
        from orchestrator.dispatch.metrics import state_metrics

        return Response(site.using(state_metrics), media_type=CONTENT_TYPE_LATEST)

    answer_failures(app)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for name in _PAGES:
        import_module(f"orchestrator.web.pages.{name}")
    Storage.path = web_dir() / "browsers"
    ui.run_with(
        app,
        root=not_found,
        title="infersweep",
        favicon=_STATIC / "icon.svg",
        language="en-US",
        tailwind=False,
        reconnect_timeout=_RECONNECT_S,
        storage_secret=_cookie_secret(),
        session_middleware_kwargs=_BROWSER_COOKIE,
        show_welcome_message=False,
    )
    return Guard(app, rules)


def _cookie_secret() -> str:
    """Signs the cookie by which a browser finds its playground tabs and drafts, so it must outlive a restart."""
    path = web_dir() / "cookie-secret"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    if not path.read_text():
        path.write_text(secrets.token_hex())
    return path.read_text()
