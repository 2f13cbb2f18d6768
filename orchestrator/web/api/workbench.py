"""Exploring and correcting samples, the leaderboard, and bundles."""

import tempfile
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import StreamingResponse

from orchestrator.analysis import rows
from orchestrator.analysis.exploring import GridRow, SampleFilter, explore
from orchestrator.app import sharing
from orchestrator.app.ranking import Standing, leaderboard_rows, ranking_cautions
from orchestrator.app.results import grid_notes, read_results, read_subject
from orchestrator.exchange.bundles.verifying import Verification
from orchestrator.exchange.bundles.writing import write_bundle
from orchestrator.store import corrections
from orchestrator.web.api.common import TAKES_A_FILE, Content, Db, Only, Page, Paged, attachment, gives

router = APIRouter()

_CHUNK_BYTES = 1 << 20


class GridPage(Page[GridRow]):
    notes: list[str]


class LeaderboardPage(Page[Standing]):
    cautions: list[str]


def _sample_filter(
    search: Annotated[str | None, Query(description="In stories, questions, ids and replies.")] = None,
    k: Annotated[str | None, Query(description="Such as 3, 2-5 or 2,7.")] = None,
    facet: Annotated[str | None, Query(description="NAME=VALUE")] = None,
    verdict: str | None = None,
    name_set: str | None = None,
    expected: str | None = None,
    sample_id: str | None = None,
    only: Annotated[str | None, Query(description="disagree, all_wrong or corrected.")] = None,
    outcome: str | None = None,
    extracted: Annotated[list[str] | None, Query()] = None,
    wrong_kind: str | None = None,
) -> SampleFilter:
    return SampleFilter(search, k, facet, verdict, name_set, expected, sample_id, only, outcome, extracted, wrong_kind)


@router.get("/leaderboard", tags=["results"])
def get_leaderboard(sweep: Annotated[list[str], Query()], db: Db, names: Only, window: Paged) -> LeaderboardPage:
    """Models and strategies of one or more sweeps, best first, on the samples that they share."""
    with read_subject(db, sweep, names) as subject:
        return LeaderboardPage(**dict(window.slice(leaderboard_rows(subject))), cautions=ranking_cautions(subject))


@router.get("/sweeps/{name}/grid", tags=["results"])
def get_grid(
    name: str, db: Db, names: Only, wanted: Annotated[SampleFilter, Depends(_sample_filter)], window: Paged
) -> GridPage:
    """Samples, each with every model's answer. `jobs?dataset=&sample_id=` gives one's whole replies."""
    with read_results(db, name, names) as results:
        grid = explore(results, wanted, window.offset, window.limit)
        return GridPage(**dict(window.page(grid.rows, grid.total)), notes=grid_notes(results, grid))


@router.get("/sweeps/{name}/corrections", tags=["corrections"])
def list_corrections(name: str, db: Db, window: Paged) -> Page[rows.Correction]:
    with read_results(db, name) as results:
        return window.slice(results.corrections())


@router.post("/sweeps/{name}/corrections", tags=["corrections"], status_code=201)
def add_correction(name: str, wanted: corrections.NewCorrection, db: Db) -> dict[str, int]:
    """Stores a correction, and gives its `id`."""
    return {"id": corrections.correct(db, name, wanted)}


@router.delete("/sweeps/{name}/corrections/{correction}", tags=["corrections"], status_code=204)
def undo_correction(name: str, correction: Annotated[int, Path(ge=1, lt=2**31)], db: Db) -> None:
    corrections.undo(db, name, correction)


@router.get("/sweeps/{name}/bundle", tags=["bundles"], **gives("application/zip"))
def get_bundle(name: str, db: Db) -> Response:
    file = tempfile.TemporaryFile()  # noqa: SIM115  It outlives this function, and is gone once it is closed.
    try:
        with read_results(db, name) as results:
            write_bundle(results, file)
    except BaseException:
        file.close()
        raise

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    return StreamingResponse(chunks(), media_type="application/zip", headers=attachment(f"{name}.zip"))


@router.post("/bundles", tags=["bundles"], status_code=201, openapi_extra=TAKES_A_FILE)
def import_bundle(content: Content, db: Db, name: str | None = None) -> sharing.Imported:
    """The body is a bundle. All of it is stored, or none."""
    return sharing.import_uploaded_bundle(db, content, name)


@router.post("/bundles/verify", tags=["bundles"], openapi_extra=TAKES_A_FILE)
def verify_bundle(content: Content) -> Verification:
    return sharing.verify_uploaded_bundle(content)
