"""Helpers for tests that search for a horizon on simulated models."""

from tests.stopping.reasoners import Reasoner


def falling_at(horizon, slope=8, **others):
    return Reasoner(lambda k: 0.25 + 0.75 / (1 + (k / horizon) ** slope), **others)


def write(rig, server, until=0.2, concurrency=16, **fields):
    prices = {model: {"input": 1, "output": 10} for model in server.models}
    account = rig.account(base_url=server.url, models=list(server.models), limits={"concurrency": concurrency})
    usual = {
        "accounts": {"a": account | {"prices": prices, "params": {"top_p": 0.9}}},
        "models": list(server.models),
        "datasets": [{"source": "ancestry", "k": "1-10000", "limit": 2000}],
        "strategies": ["free"],
        "params": {"max_tokens": "auto"},
        "until": until and {"horizon": until},
    }
    return rig.sweep(**usual | fields)


def horizons(rig, name="s"):
    return {row["model"]: row for row in rig.query("select * from horizons where sweep = %s", name)}
