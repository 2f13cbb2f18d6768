"""The flags that say how models are reached and paid for, on the commands that take no file."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.app.session import Session
from orchestrator.errors import InputError
from orchestrator.units import dollars

if TYPE_CHECKING:
    from orchestrator.app.quick_accounts import Access
    from orchestrator.sweeps.plan import Plan
    from orchestrator.sweeps.sweep import Sweep

_SERVER, _MONEY = "Reaching the models", "Spending"

Api = StrEnum("Api", ["responses", "completions"])

Models = Annotated[
    list[str], typer.Argument(help="Such as openai/MODEL, ollama/MODEL or local/smollm2-360m.", show_default=False)
]
BaseUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible server that has the models.", rich_help_panel=_SERVER)
]
KeyEnv = Annotated[
    str | None, typer.Option(help="The variable with the key. Default: the provider's usual.", rich_help_panel=_SERVER)
]
ApiFlag = Annotated[
    Api | None, typer.Option(help="Use this API in place of chat completions.", rich_help_panel=_SERVER)
]
Headers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="A request header; repeat it for more.", rich_help_panel=_SERVER),
]
Concurrency = Annotated[
    int | None,
    typer.Option(min=1, max=100_000, help="Calls at once. Default: what the server can take.", rich_help_panel=_SERVER),
]
Rpm = Annotated[
    int | None, typer.Option(min=1, max=10**15, help="The key's requests a minute.", rich_help_panel=_SERVER)
]
Tpm = Annotated[int | None, typer.Option(min=1, max=10**15, help="The key's tokens a minute.", rich_help_panel=_SERVER)]
Parameters = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter such as temperature=0; repeat it for more.")
]
Effort = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Efforts to compare: none, low, medium, high, or a budget in tokens."),
]
Price = Annotated[
    str | None,
    typer.Option(metavar="IN,OUT", help="Dollars a million tokens. Default: the list price.", rich_help_panel=_MONEY),
]
MaxCalls = Annotated[
    int | None, typer.Option(min=1, help="The most calls to make to each model.", rich_help_panel=_MONEY)
]
Budget = Annotated[float | None, typer.Option(min=0, help="Stop at this many dollars.", rich_help_panel=_MONEY)]
Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Do not ask before spending over a dollar.", rich_help_panel=_MONEY)
]


def access_of(
    base_url: str | None,
    key_env: str | None,
    api: Api | None,
    headers: list[str] | None,
    price: str | None,
    **limits: int | None,
) -> "Access":
    from orchestrator.app.quick_accounts import Access
    from orchestrator.app.typed_settings import read_pairs, read_price

    return Access(
        base_url=base_url,
        key_env=key_env,
        api=api.value if api else None,
        headers=read_pairs(headers or (), "--header"),
        limits={name: limit for name, limit in limits.items() if limit},
        price=None if price is None else read_price(price, "--price"),
    )


def with_consent(session: Session, fields: dict[str, Any], sweep: "Sweep", plan: "Plan", yes: bool) -> "Sweep":
    """The sweep to run. It raises where that may cost over a dollar, and nobody has agreed."""
    from orchestrator.app import consent

    most_usd = consent.most_cost_usd(sweep, plan)
    if yes or sweep.spec.budget_usd is not None or most_usd == 0:
        return sweep
    if most_usd is not None and most_usd <= consent.FREE_TO_SPEND_USD:
        return session.build_sweep(fields | {"budget_usd": consent.unasked_budget_usd(session.database(), plan.name)})
    risk = f"That may cost over {dollars(consent.FREE_TO_SPEND_USD)}."
    if sys.stdin.isatty():
        typer.confirm(f"{risk} Go on?", err=True, abort=True)
        return sweep
    budget = "`--budget DOLLARS` with `--price IN,OUT`" if most_usd is None else "`--budget DOLLARS`"
    raise InputError(f"{risk} Nothing was bought. Pass {budget} to limit it, or `--yes` to go on with no limit.")
