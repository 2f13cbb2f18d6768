"""The editor of one context. A save names the revision that the edit began from, so it overwrites nobody unseen."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from nicegui import app, ui

from orchestrator.app import catalogue, templates
from orchestrator.datasets.sources import is_built_in
from orchestrator.datasets.templates.exchange import as_yaml
from orchestrator.errors import ConflictError, NotFoundError
from orchestrator.store import datasets as store
from orchestrator.store.database import Connection
from orchestrator.store.datasets import StoredContext
from orchestrator.web.addresses import url
from orchestrator.web.pages.datasets import name_dataset
from orchestrator.web.pages.drafts import Draft, as_context, as_draft, blank_draft, blank_question
from orchestrator.web.pages.fields import Fields
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import Panel, act, confirm, site
from orchestrator.web.pages.preview import LivePreview
from orchestrator.web.pages.widgets import (
    Text,
    box,
    button,
    folded,
    heading,
    icon_button,
    link,
    notice,
    passage,
    titled,
)

_STORY = "{male_name1} drove his mother {female_name1} to {city1}, to see her brother {male_name2}."
_FACTS = "Optional. With the facts that the story states, the solver checks each answer as you type."
_WHO = "Who is asked about is read from the ground truth. Give the two people here only where it is a bare answer."


@dataclass(frozen=True)
class _Conflict:
    theirs: StoredContext | None  # None where they deleted or renamed it


@ui.page("/datasets/{name}/context")
def editor(name: str, id: str | None = None) -> None:
    def fetch(db: Connection) -> tuple[StoredContext | None, templates.Surroundings]:
        return templates.get_context(db, name, id) if id else None, templates.surroundings(db, name, id)

    with frame("Data sets", id or "New context"):
        unsaved = app.storage.user
        ui.link(f"← {name}", url("datasets", name)).style("margin-bottom: -14px")
        Panel("stack loose").load(partial(site().using, fetch), lambda found: _Editor(name, *found, unsaved))


class _Editor:
    def __init__(self, name: str, stored: StoredContext | None, around: templates.Surroundings, kept: Any) -> None:
        self._name, self._kept = name, kept
        self._key = stored.context.id if stored else None
        self._revision = stored.revision if stored else None
        self._draft = as_draft(stored.context) if stored else blank_draft()
        if unsaved := kept.get(self._place):
            self._draft, self._revision = _copy(unsaved["draft"]), unsaved["revision"]
        self._fields = Fields(self._changed, readonly=is_built_in(name))
        self._draw_heading((stored.context.title or stored.context.id) if stored else "New context")
        self._errors = box("stack")
        with box("split"):
            with box("stack loose"):
                self._draw_story(around)
                self._draw_parts()
            self._preview = LivePreview(around)
        self._preview.show(_copy(self._draft))
        self._tell("Unsaved changes" if unsaved else "")

    @property
    def _place(self) -> str:
        """Where the browser's unsaved edit is kept, for after a reload or a restart."""
        return f"draft {self._name}/{self._key or ''}"

    def _draw_heading(self, title: str) -> None:
        with heading(title) as self._title:
            self._save_state = Text("", "muted").props("role=status")
            self._discard = button("Discard", self._start_again, look="quiet")
            if self._fields.readonly:
                Text("Built-in, read-only", "muted")
                button("Copy the data set", lambda: name_dataset(copy_of=self._name), "content_copy")
                return
            self._delete = icon_button("delete_outline", "Delete context", self._ask_to_delete)
            self._delete.set_visibility(self._key is not None)
            self._save = button("Save", self._store, look="main")

    def _draw_story(self, around: templates.Surroundings) -> None:
        fields, draft = self._fields, self._draft
        with box("card"):
            with box("line"):
                fields.line(draft, "title", "Title").classes("fill")
                self._id = fields.line(draft, "id", "Id (optional)").classes("fill")
                fields.line(draft, "k", "k (steps)").style("width: 96px").props("inputmode=numeric")
            fields.template(draft, "text", "Story", _STORY).classes("tall")
            with box("muted small"):
                lists = ", ".join(around.defaults)
                Text(f"A placeholder is a list's name and a number, in braces: {lists}. ", tag="span")
                ui.link("Edit the default variables", "/variables")
            fields.switch(draft, "wildcard", "Use wildcard (rare) names").props("dense")

    def _draw_parts(self) -> None:
        fields, draft = self._fields, self._draft
        with box("card"):
            titled("Questions", level="h2")
            fields.repeated(draft["questions"], "question", blank_question, self._draw_question)
        with box("card"):
            titled("Facts", _FACTS, "h2")
            fields.repeated(draft["facts"], "fact", lambda: ["", "", ""], self._draw_fact)
        with box("card"):
            titled("Variables", "This context's own lists, which come before the default ones.", "h2")
            fields.variables(draft["variables"])

    def _draw_question(self, question: Draft, removal: Callable[[], None]) -> None:
        fields = self._fields
        with box("stack inset"):
            with box("line single"):
                example = "How is {male_name2} related to {male_name1}?"
                fields.template(question, "text", "Question", example).classes("fill")
                removal()
            fields.template(question, "truth", "Ground truth", "{male_name2} is {male_name1}'s uncle")
            with folded("People asked about, and own variables", opened=bool(question["variables"])):
                Text(_WHO, "muted small")
                with box("fields"):
                    fields.template(question["query"], 1, "What is this person")
                    fields.template(question["query"], 0, "to this person?")
                fields.variables(question["variables"])

    def _draw_fact(self, fact: list[str], removal: Callable[[], None]) -> None:
        with box("fact"):
            self._fields.template(fact, 0, "This person's", "{male_name1}")
            self._fields.template(fact, 1, "relation", "mother")
            self._fields.template(fact, 2, "is this person", "{female_name1}")
            removal()

    def _changed(self) -> None:
        if not self._fields.readonly:
            self._kept[self._place] = {"draft": _copy(self._draft), "revision": self._revision}
            self._tell("Unsaved changes")
            self._preview.show(_copy(self._draft))

    def _tell(self, save_state: str) -> None:
        self._save_state.set_text(save_state)
        self._discard.set_visibility(save_state == "Unsaved changes")

    def _start_again(self) -> None:
        self._kept.pop(self._place, None)
        ui.navigate.reload()

    async def _store(self) -> None:
        draft = _copy(self._draft)
        work = partial(site().using, self._write, draft)
        await act(work, partial(self._stored, draft), pressed=self._save, errors=self._errors)

    def _write(self, db: Connection, draft: Draft) -> StoredContext | _Conflict:
        try:
            return store.save_context(db, self._name, as_context(draft), revision=self._revision, previous_id=self._key)
        except ConflictError:
            if self._key is None or self._revision is None:
                raise
            try:
                theirs = store.get_context(db, self._name, self._key)
            except NotFoundError:
                return _Conflict(None)
            if theirs.revision == self._revision:
                raise  # the new id is taken
            return _Conflict(theirs)

    def _stored(self, sent: Draft, outcome: StoredContext | _Conflict) -> None:
        if isinstance(outcome, _Conflict):
            self._draw_conflict(outcome.theirs)
            return
        typed_meanwhile = sent != self._draft
        self._kept.pop(self._place, None)
        self._key, self._revision = outcome.context.id, outcome.revision
        self._id.value = self._id.value or self._key
        self._delete.set_visibility(True)
        self._title.set_text(outcome.context.title or self._key)
        ui.navigate.history.replace(url("datasets", self._name, "context", id=self._key))
        if typed_meanwhile:
            self._changed()
        else:
            self._kept.pop(self._place, None)
            self._tell("Saved")
        with self._errors:
            Panel().load(partial(site().using, catalogue.sweeps_using, self._name), _draw_sweeps, wait=None)

    def _draw_conflict(self, theirs: StoredContext | None) -> None:
        async def overwrite() -> None:
            self._kept.pop(self._place, None)
            self._key, self._revision = (self._key, theirs.revision) if theirs else (None, None)
            with self._save:
                await self._store()

        with self._errors.clear(), box("card"):
            what = "changed" if theirs else "deleted or renamed"
            notice(f"Someone else {what} this context while you were editing it. Nothing was saved.", "bad")
            passage("Their version", as_yaml(theirs.context.content()) if theirs else None)
            with box("line"):
                button("Save mine over theirs" if theirs else "Save mine as a new context", overwrite)
                button("Discard mine", self._start_again)

    def _ask_to_delete(self) -> None:
        def deleted(_: None) -> None:
            self._kept.pop(self._place, None)
            ui.navigate.to(url("datasets", self._name))

        work = partial(site().using, store.delete_context, self._name, self._key, revision=self._revision)
        about = "This cannot be undone. Sweeps that used it keep their samples."
        confirm("Delete this context?", about, "Delete", lambda _: work(), deleted)


def _draw_sweeps(names: list[str]) -> None:
    if names:
        notice("These sweeps keep the data set as it was. Extend one to take in the edit: a fixed label costs no call.")
        with box("line"):
            for name in names:
                link(f"Extend {name}", url("evaluate", extend=name))


def _copy(draft: Draft) -> Draft:
    """A deep copy made of plain values, without NiceGUI's observed containers."""
    copied: Draft = json.loads(json.dumps(draft))
    return copied
