"""`check`: is this the same model, and is it worse?"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.advice import EVAL
from orchestrator.app.session import Session
from orchestrator.cli import model_flags as flags
from orchestrator.cli.advising import advising_with
from orchestrator.cli.output import JsonFlag, note, plain, print_json
from orchestrator.cli.sweeps import EXIT_PARKED

if TYPE_CHECKING:
    from orchestrator.app.checking import Check
    from orchestrator.reporting.checks import Checked

_WORST_FIRST = ("worse", "undecided", "changed", "better", "same")


def check(
    models: flags.Models,
    against: Annotated[str, typer.Option(metavar="SWEEP|BUNDLE", help="The reference: a sweep's name, or a bundle.")],
    margin: Annotated[
        float,
        typer.Option(
            "--margin", "--precision", min=0.005, max=0.5, help="A pass rules out a loss of this much accuracy."
        ),
    ] = 0.08,
    reference_model: Annotated[str | None, typer.Option(help="Where the reference has several models.")] = None,
    strategy: Annotated[str | None, typer.Option(help="Where the reference has several strategies.")] = None,
    max_tokens: Annotated[str | None, typer.Option(metavar="N", help="Default: as the reference had it.")] = None,
    effort: flags.Effort = None,
    param: flags.Parameters = None,
    max_calls: flags.MaxCalls = None,
    markdown: Annotated[Path | None, typer.Option(help="Also write the verdicts to this file, as Markdown.")] = None,
    as_json: JsonFlag = False,
    base_url: flags.BaseUrl = None,
    key_env: flags.KeyEnv = None,
    api: flags.ApiFlag = None,
    header: flags.Headers = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    tpm: flags.Tpm = None,
    price: flags.Price = None,
    budget: flags.Budget = None,
    yes: flags.Yes = False,
) -> None:
    """Say whether models are the same as a reference, or worse. Exits 1 if one is worse, and 75 if undecided."""
    from orchestrator.app import checking, quick_sweep
    from orchestrator.app.typed_settings import read_params
    from orchestrator.cli.progress import ProgressDisplay

    asked = quick_sweep.QuickSweep(
        models=models,
        access=flags.access_of(base_url, key_env, api, header, price, concurrency=concurrency, rpm=rpm, tpm=tpm),
        params=read_params(param or (), "--param"),
        max_tokens=max_tokens or "auto",
        effort=effort,
        budget_usd=budget,
    )
    with advising_with(EVAL), Session() as session:
        checks = checking.prepare(
            session,
            asked,
            against,
            reference_model,
            strategy,
            margin=margin,
            max_calls=max_calls,
            keeps_cap=not max_tokens,
        )
        budget = _agreed_budget(session, checks, budget, yes)
        found = []
        for each in checks:
            with ProgressDisplay(each.model) as display:
                found.append(each.run(session, display, budget))
            if budget is not None:
                budget = max(0, budget - (found[-1].cost_usd or 0))
    verdict = min((each.verdict for each in found), key=_WORST_FIRST.index)
    _show(found, verdict, markdown, as_json=as_json)
    raise typer.Exit({"worse": 1, "undecided": EXIT_PARKED}.get(verdict, 0))


def _agreed_budget(session: Session, checks: "list[Check]", budget: float | None, yes: bool) -> float | None:
    """One budget is shared by all the models. Each model's key and name are tried before any is asked."""
    from orchestrator.app import trial_calls
    from orchestrator.sweeps.plan import make_plan

    outlines = [each.outline(session) for each in checks]
    plans = [make_plan(sweep) for sweep in outlines]
    for each, sweep, plan in zip(checks, outlines, plans, strict=True):
        trial_calls.require_keys_of(sweep)
        note(each.estimate(sweep))
        agreed = flags.with_consent(session, each.fields, sweep, plan, yes).spec.budget_usd
        budget = agreed if budget is None else budget
    for sweep, plan in zip(outlines, plans, strict=True):
        trial_calls.try_models(session, sweep, plan)
    return budget


def _show(found: "list[Checked]", verdict: str, markdown: Path | None, *, as_json: bool) -> None:
    from orchestrator.files.saving import save
    from orchestrator.reporting.checks import check_blocks
    from orchestrator.reporting.render import markdown as to_markdown
    from orchestrator.reporting.render import terminal

    blocks = list(check_blocks(found))
    if as_json:
        rows = [each.as_json() for each in found]
        alone: dict[str, Any] = rows[0] if len(rows) == 1 else {}
        print_json(alone | {"verdict": verdict, "calls": sum(each.calls for each in found), "checks": rows})
    else:
        columns = shutil.get_terminal_size((120, 0)).columns
        print(plain("\n\n".join("\n".join(terminal.block_lines(block, columns)) for block in blocks)))
    if markdown:
        save(markdown, [to_markdown.markdown(blocks).encode()])
