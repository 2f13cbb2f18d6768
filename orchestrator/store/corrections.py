"""A user's corrections to one sweep. Each keeps what it replaced, and can be undone."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from orchestrator.errors import InputError, NotFoundError
from orchestrator.model.kind import KINDS, Target
from orchestrator.scoring.judge import CORRECT_OUTCOMES, Scorer, is_right
from orchestrator.store.control import sweep_id, sweep_lock
from orchestrator.store.database import Connection, Row, in_transaction, one_row, prefer_indexes
from orchestrator.store.queries import load_queries
from orchestrator.store.rescoring import rescore_changed_labels
from orchestrator.sweeps.accounts import Strict

_SQL = load_queries(Path(__file__).with_suffix(".sql"))

Action = Literal["score", "label", "exclude"]
Text = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]


class NewCorrection(Strict):
    """`score` overrules one reply, `label` fixes the sample's label, and `exclude` takes it out of every figure."""

    action: Action
    dataset: Text
    sample_id: Text
    note: Text
    label: Text | None = None
    correct: bool | None = None
    model: Text | None = None
    strategy: Text | None = None
    repeat: Annotated[int, Field(ge=0, lt=2**31)] = 0

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        needed = {"score": ("correct", "model", "strategy"), "label": ("label",), "exclude": ()}[self.action]
        for name in ("label", "correct", "model", "strategy"):
            is_given = getattr(self, name) is not None
            if name in needed and not is_given:
                raise ValueError(f"The action `{self.action}` needs `{name}`.")
            if is_given and name not in needed:
                raise ValueError(f"The action `{self.action}` takes no `{name}`.")
        if not self.note.strip():
            raise ValueError("The `note` is empty. Say in it why the correction is made.")
        return self


def correct(db: Connection, name: str, wanted: NewCorrection) -> int:
    """Apply a correction, and return its id. It replaces an earlier correction of the same thing."""
    return _changing(db, name, partial(_correct, db, wanted))


def undo(db: Connection, name: str, correction: int) -> None:
    _changing(db, name, partial(_undo, db, correction))


def copy_corrections(db: Connection, source: str, name: str) -> int:
    """Copy the corrections of sweep `source` that also hold for sweep `name`, and return how many.

    They are those of samples that it has with the same text and label, and of replies that it reused.
    """
    key = {"source": sweep_id(db, source), "sweep": sweep_id(db, name)}
    taken = 0
    for row in db.execute(_SQL["to_copy"], key).fetchall():
        with suppress(InputError):  # this sweep's scorer has the reply as the user did
            correct(db, name, NewCorrection(**row))
            taken += 1
    return taken


def keep_corrected_labels(db: Connection, name: str, sweep: int) -> None:
    """Correct again the labels that an enqueue overwrote. If the data set's own label has changed, that wins."""

    def correct_again(row: Row) -> None:
        key = {"sweep": sweep, "id": row["id"], "sample": row["sample"]}
        if row["expected"] == row["original"]:
            db.execute(_SQL["set_label"], key | {"label": row["value"]})
        else:
            db.execute(_SQL["remove"], key)

    overwritten = db.execute(_SQL["overwritten_labels"], {"sweep": sweep}).fetchall()
    for row in overwritten:
        in_transaction(db, partial(correct_again, row))
    if overwritten:
        rescore_changed_labels(db, name)


def store_recorded(db: Connection, sweep: int, recorded: Row, created_at: datetime) -> None:
    """Store a correction without applying it, where the rows already hold its effect, as a bundle's do."""
    sample = _sample(db, sweep, recorded)
    job = _job(db, sweep, sample, recorded)["id"] if recorded["action"] == "score" else None
    db.execute(_SQL["add"], recorded | {"sweep": sweep, "sample": sample["id"], "job": job, "created_at": created_at})


def _changing(db: Connection, name: str, change: Callable[[int], int]) -> int:
    def work() -> int:
        prefer_indexes(db, in_this_transaction=True)
        return change(sweep_id(db, name))

    sweep_id(db, name)  # says so if there is no such sweep
    with sweep_lock(db, name):
        changed = in_transaction(db, work)
        rescore_changed_labels(db, name)
    return changed


def _correct(db: Connection, wanted: NewCorrection, sweep: int) -> int:
    place = wanted.model_dump()
    sample = _sample(db, sweep, place)
    job = _job(db, sweep, sample, place)["id"] if wanted.action == "score" else None
    key = {"sweep": sweep, "action": wanted.action, "sample": sample["id"], "job": job}
    for earlier in db.execute(_SQL["earlier"], key).fetchall():
        _undo(db, earlier["id"], sweep)
    value = original = None
    if wanted.action == "score":
        value = "exact" if wanted.correct else "wrong"
        original = _job(db, sweep, sample, place)["outcome"]  # read again, since the undo may have changed it
        if (original in CORRECT_OUTCOMES) == wanted.correct:
            raise InputError(f"The scorer has this reply as {'right' if wanted.correct else 'not right'} already.")
        db.execute(_SQL["set_outcome"], key | {"outcome": value})
    elif wanted.action == "label":
        value, original = _canonical(sample, wanted.label or ""), _sample(db, sweep, place)["expected"]
        if value == original:
            raise InputError(f"'{value}' is the data set's own label. To go back to it, undo the correction.")
    added = {"value": value, "original": original, "note": wanted.note.strip(), "created_at": None}
    correction: int = one_row(db.execute(_SQL["add"], key | added))["id"]
    if wanted.action == "label":
        db.execute(_SQL["set_label"], key | {"id": correction, "label": value})
    return correction


def _undo(db: Connection, correction: int, sweep: int) -> int:
    row = db.execute(_SQL["remove"], {"sweep": sweep, "id": correction}).fetchone()
    if row is None:
        raise NotFoundError(f"This sweep has no correction {correction}.")
    if row["action"] == "score":
        db.execute(_SQL["set_outcome"], row | {"outcome": row["original"]})
    elif row["action"] == "label":
        db.execute(_SQL["set_label"], row | {"sweep": sweep, "label": row["original"]})
    return correction


def _sample(db: Connection, sweep: int, place: Row) -> Row:
    row = db.execute(_SQL["sample"], place | {"sweep": sweep}).fetchone()
    if row is None:
        raise NotFoundError(f"This sweep has no sample '{place['sample_id']}' of '{place['dataset']}'.")
    return row


def _job(db: Connection, sweep: int, sample: Row, place: Row) -> Row:
    row = db.execute(_SQL["job"], place | {"sweep": sweep, "sample": sample["id"]}).fetchone()
    if row is None or row["state"] != "done":
        raise NotFoundError(
            f"This sample has no scored reply {place['repeat']} of {place['model']}, {place['strategy']}."
        )
    return row


def _canonical(sample: Row, label: str) -> str:
    kind = KINDS.get(sample["kind"])
    if kind is None:
        raise InputError(
            f"No plug-in on this machine offers the kind '{sample['kind']}', so its labels cannot be read."
        )
    target = Target(sample["kind"], sample["expected"], sample["given"] or {})
    canonical = kind.parse_label(label.strip())
    if kind.chance(target.given):  # it has options, one of which the label must name
        canonical = Scorer().reply(target, label).extracted
    if not canonical or not is_right(target._replace(expected=canonical), canonical):
        raise InputError(f"'{label}' is no answer to this {kind.name} question, whose label is '{sample['expected']}'.")
    return canonical
