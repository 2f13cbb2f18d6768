"""What surrounds every page: the header and the sidebar."""

from collections.abc import Iterator
from contextlib import contextmanager

from nicegui import ui

from orchestrator.version import VERSION
from orchestrator.web.pages.loading import site
from orchestrator.web.pages.widgets import Text, box, button, empty, icon_button

PARTS = {
    "Playground": ("/playground", "chat_bubble_outline", "Try a prompt on one model, or on several side by side."),
    "Data sets": ("/datasets", "library_books", "Write story templates, and have their answers proved."),
    "Evaluate": ("/evaluate", "play_circle_outline", "Choose models and stories, see the cost, and start."),
    "Results": ("/results", "bar_chart", "Accuracy with its error bars, down to each single reply."),
    "Accounts": ("/accounts", "vpn_key", "Add a provider's key, and see its usage against its limits."),
}

_SIDEBAR_PX = 208


@contextmanager
def frame(part: str, title: str | None = None) -> Iterator[None]:
    ui.page_title(f"{title or part} · infersweep")
    ui.add_head_html(f'<link rel="stylesheet" href="/static/app.css?{VERSION}">')
    ui.add_head_html(f'<script defer src="/static/app.js?{VERSION}"></script>')
    ui.colors(primary="#1d5fd1", negative="#b42318", positive="#146c3a")
    with ui.header().classes("top"):
        icon_button("menu", "Menu", lambda: sidebar.toggle()).classes("menu-button")
        with ui.link(target="/").classes("brand").props("aria-label=infersweep"):
            box(tag="img").props("src=/static/icon.svg width=28 height=28 alt=infersweep")
            Text("infersweep", tag="span")
    sidebar = ui.left_drawer(value=False, bordered=True).classes("side").props(f"width={_SIDEBAR_PX} show-if-above")
    with sidebar, box(tag="nav"):
        for name, (address, icon, *_) in {"Home": ("/", "home", ""), **PARTS}.items():
            with ui.link(target=address).props("aria-current=page" if name == part else ""):
                ui.icon(icon)
                Text(name, tag="span")
    with box("page") as page:
        ui.skip_link(target=page)
        yield


def offered(models: list[str]) -> list[str]:
    """The models that the server still offers. Its accounts may have changed since these were chosen."""
    return [model for model in models if model in site().models]


def not_found() -> None:
    ui.status_code(404)
    with frame("", "Not found"), empty("explore_off", "There is no such page", "The address may be mistyped."):
        button("Go home", "/")
