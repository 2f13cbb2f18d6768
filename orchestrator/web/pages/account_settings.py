"""The part of an account's form that most accounts can leave alone: limits, prices, API, headers and parameters."""

from collections.abc import Sequence
from typing import Any

from nicegui import ui

from orchestrator.app.typed_settings import as_typed, read_pairs, read_params, read_price
from orchestrator.sweeps.accounts import AccountSpec
from orchestrator.sweeps.private_params import public_params, restore_params
from orchestrator.web.pages.widgets import FIELD, box, folded

_LIMITS = {
    "rpm": "Requests a minute",
    "tpm": "Tokens a minute",
    "rpd": "Requests a day",
    "tpd": "Tokens a day",
    "concurrency": "Calls at once",
}
_APIS = {"": "The provider's usual", "responses": "Responses API", "completions": "Completions API"}


class AccountSettings:
    def __init__(self, account: AccountSpec | None) -> None:
        self._first = account.model_dump(mode="json", exclude_defaults=True) if account else {}
        limits, headers = self._first.get("limits", {}), self._first.get("headers", {})
        self._prices: dict[str, ui.input] = {}
        with folded("Limits, prices and more"), box("stack"):
            with box("fields"):
                self._limits = {
                    name: ui.number(label, value=limits.get(name), min=1, precision=0).props(FIELD)
                    for name, label in _LIMITS.items()
                }
            self._price_fields = box("stack")
            self._api = ui.select(_APIS, label="API", value=self._first.get("api", "")).props(FIELD)
            self._headers = _pairs("Headers", "\n".join(f"{name}={value}" for name, value in headers.items()))
            self._params = _pairs("Parameters", as_typed(public_params(self._first.get("params", {}))))

    def offer_prices(self, models: Sequence[str]) -> None:
        for model in self._prices.keys() - set(models):
            self._prices.pop(model).delete()
        for model in models:
            if model not in self._prices:
                price = self._first.get("prices", {}).get(model)
                with self._price_fields:
                    field = ui.input(f"Price of {model}", value=price and f"{price['input']:g},{price['output']:g}")
                self._prices[model] = field.props(
                    f"{FIELD} hint='IN,OUT in dollars a million tokens. Blank: the list price'"
                )

    def fields(self) -> dict[str, Any]:
        """Settings that the form has no field for stay as they were."""
        prices = {}
        for model, field in self._prices.items():
            if (field.value or "").strip():
                prices[model] = self._first.get("prices", {}).get(model, {}) | read_price(
                    field.value, f"Price of {model}"
                )
        typed_params = read_params((self._params.value or "").splitlines(), "Parameters")
        return {
            "limits": self._first.get("limits", {}) | {name: field.value for name, field in self._limits.items()},
            "prices": prices,
            "api": self._api.value or None,
            "headers": read_pairs((self._headers.value or "").splitlines(), "Headers"),
            "params": restore_params(typed_params, self._first.get("params", {})),
        }


def _pairs(label: str, text: str) -> ui.textarea:
    return ui.textarea(label, value=text).props(f"{FIELD} autogrow hint='NAME=VALUE, one to a line'")
