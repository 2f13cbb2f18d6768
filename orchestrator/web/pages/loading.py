"""Blocking work on behalf of a page: it runs in a thread, with a visible wait and a plain error."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from anyio import to_thread
from nicegui import app, background_tasks, events, ui

from orchestrator.app.uploads import MAX_UPLOAD_BYTES
from orchestrator.files.tables import SUFFIXES
from orchestrator.web.failures import explain
from orchestrator.web.pages.widgets import Text, box, button, notice, waiting
from orchestrator.web.site import Site

Value = TypeVar("Value")

UPLOAD_LIMIT = f"{MAX_UPLOAD_BYTES // 1_000_000} MB"


def site() -> Site:
    found: Site = app.state.site
    return found


class Panel(ui.element):
    """A part of a page that is drawn from what a blocking function returns."""

    def __init__(self, classes: str = "stack") -> None:
        super().__init__()
        self.classes(classes)
        self._wanted: Callable[[], Awaitable[None]] | None = None
        self._working = False

    def load(self, fetch: Callable[[], Value], show: Callable[[Value], object], wait: str | None = "Loading…") -> None:
        """Of several loads in a row, only the last is shown. With no `wait`, the old content stays meanwhile."""
        if wait:
            with self.clear():
                waiting(wait)
        self.props["aria-busy"] = "true"
        self._wanted = partial(self._load, fetch, show)
        if not self._working:
            self._working = True
            background_tasks.create(self._work(), name="panel")

    def follow(
        self,
        fetch: Callable[[], Value],
        show: Callable[[Value], Callable[[Value], object] | None],
        every_s: float,
        shape: Callable[[Value], object] = lambda value: value,
    ) -> None:
        """Poll `fetch`, and draw afresh only when `shape` changes, so that focus stays.

        `show` may return an updater.
        """
        with self:
            waiting()

        async def keep_up() -> None:
            drawn: object = self
            update = None
            while not self.is_gone:
                try:
                    value = await to_thread.run_sync(fetch)
                    if not self.is_gone:
                        with self:
                            before, drawn = drawn, shape(value)
                            if drawn != before:
                                self.clear()
                                update = show(value)
                            elif update:
                                update(value)
                except Exception as error:
                    before, drawn = drawn, str(error)
                    if drawn != before:
                        self._fail(error)
                await asyncio.sleep(every_s)

        background_tasks.create(keep_up(), name="panel")

    @property
    def is_gone(self) -> bool:
        try:
            return self.is_deleted or self.client.is_deleted
        except RuntimeError:  # its client has been collected
            return True

    async def _work(self) -> None:
        while self._wanted and not self.is_gone:
            load, self._wanted = self._wanted, None
            await load()
        self._working = False
        if not self.is_gone:
            self.props["aria-busy"] = "false"

    async def _load(self, fetch: Callable[[], Value], show: Callable[[Value], object]) -> None:
        try:
            value = await to_thread.run_sync(fetch)
            if not self._wanted and not self.is_gone:
                with self.clear():
                    show(value)
        except Exception as error:
            if not self._wanted:
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        if not self.is_gone:
            with self.clear():
                notice(str(explain(error)), "bad")


async def act(
    work: Callable[[], Value],
    then: Callable[[Value], object] = lambda _: None,
    *,
    pressed: ui.button | None = None,
    errors: ui.element | None = None,
) -> None:
    """Does what a button asks. Its error goes into `errors`, or else into a passing message."""
    client = ui.context.client
    if pressed is not None:
        if pressed.props.get("loading"):
            return
        pressed.props["loading"] = True
    if errors is not None:
        errors.clear()
    try:
        outcome: Callable[[], object] = partial(then, await to_thread.run_sync(work))
    except Exception as error:
        outcome = partial(show_error, str(explain(error)), errors)
    if not client.is_deleted:
        with client:
            if pressed is not None:
                pressed.props["loading"] = False
            outcome()


def show_error(message: str, errors: ui.element | None = None) -> None:
    if errors is None or errors.is_deleted:
        ui.notify(message, type="negative", multi_line=True, timeout=10_000)
    else:
        with errors.clear():
            notice(message, "bad")


def confirm(
    title: str,
    about: str,
    verb: str,
    work: Callable[[str], Value],
    then: Callable[[Value], object],
    field: tuple[str, str] | None = None,
) -> None:
    """A dialog before an action. `field` is the label and first value of a line of text, which `work` is given."""

    def finish(value: Value) -> None:
        dialog.close()
        then(value)

    async def proceed() -> None:
        await act(partial(work, (entry.value or "").strip() if entry else ""), finish, pressed=yes, errors=errors)

    with ui.context.client.content, ui.dialog(value=True) as dialog, box("card dialog"):
        Text(title, tag="h2")
        Text(about, "muted", "p")
        entry = ui.input(field[0], value=field[1]).props("outlined dense autofocus") if field else None
        errors = box("stack")
        with box("line").style("justify-content: flex-end"):
            button("Back", dialog.close, look="quiet")
            yes = button(verb, proceed, look="main")
    if entry:
        entry.on("keydown.enter", proceed)
    dialog.on("hide", dialog.delete)


def upload_button(
    label: str,
    work: Callable[[str, bytes], Value],
    then: Callable[[Value], Any],
    errors: Callable[[], ui.element],
    suffixes: Sequence[str] = SUFFIXES,
) -> None:
    async def receive(event: events.UploadEventArguments) -> None:
        content = await event.file.read()
        chooser.reset()
        pressed.props["loading"] = False
        await act(partial(work, event.file.name, content), then, pressed=pressed, errors=errors())

    def refuse() -> None:
        chooser.reset()
        pressed.props["loading"] = False
        show_error(
            f"The file was not taken. It must be up to {UPLOAD_LIMIT}, in one of {', '.join(suffixes)}.", errors()
        )

    chooser = ui.upload(max_file_size=MAX_UPLOAD_BYTES, auto_upload=True, on_upload=receive, on_rejected=refuse)
    chooser.style("display: none").on("failed", refuse, args=[]).props["accept"] = ",".join(suffixes)
    chooser.on_begin_upload(lambda: pressed.props("loading"))
    # In the browser, since only a user's own gesture may open a file chooser.
    pressed: ui.button = button(label, icon="file_upload").on(
        "click", js_handler=f"() => runMethod({chooser.id}, 'pickFiles', [])"
    )
