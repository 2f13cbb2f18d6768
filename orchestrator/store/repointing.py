"""Finding the models whose names point at other provider ids or servers than their stored replies came from."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from orchestrator.advice import Advice, Step
from orchestrator.errors import InputError
from orchestrator.store.database import Connection
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.stored_jobs import Origin, Repointed, Repointing
from orchestrator.sweeps.sweep import Sweep
from orchestrator.units import listing

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


def find_repointings(db: Connection, sweep: Sweep, *, only_new: bool) -> list[Repointing]:
    """The models that have replies from other ids or servers than the file names.

    One is new if the file names an id or server that the last enqueue did not. Merely dropping an account is not.
    """
    key = {"name": sweep.spec.name}
    enqueued: dict[str, set[Origin]] = defaultdict(set)
    for row in db.execute(_SQL["routes"], key):
        enqueued[row["model"]].add(Origin(row["provider_model"], row["address"]))
    now = {
        model: {Origin(each.provider_model, each.address) for each in routes}
        for model, routes in sweep.routes_of.items()
    }
    if only_new and all(enqueued[model].issuperset(origins) for model, origins in now.items()):
        return []  # spares an unedited sweep the reading of its jobs
    replies: dict[str, dict[Origin, int]] = defaultdict(dict)
    for row in db.execute(_SQL["replies"], key):
        replies[row["model"]][Origin(row["provider_model"], row["address"])] = row["replies"]
    found = []
    for model, origins in now.items():
        others = {each: count for each, count in replies[model].items() if not each.is_among(origins)}
        before = enqueued[model] or set(replies[model])
        is_new = not all(each.is_among(before) for each in origins)
        if others and (is_new or not only_new):
            found.append(Repointing.between(model, list(others), list(origins), sum(others.values())))
    return found


def models_to_ask_again(db: Connection, sweep: Sweep, repointed: Repointed | None) -> list[str]:
    """The models whose replies are to be set aside. With no choice made it raises, as a row would pool two models."""
    if repointed == "keep":
        return []
    found = find_repointings(db, sweep, only_new=repointed is None)
    if found and repointed is None:
        raise InputError(" ".join(each.message for each in found), advice=Advice(Step.CHOOSE_REPOINTED))
    return [each.model for each in found]


def set_aside(db: Connection, key: dict[str, int], models: Sequence[str]) -> None:
    """Take these models' replies out of the results. Call it in the transaction that starts the generation."""
    db.execute(_SQL["set_aside"], key | {"models": list(models)})


def name_clash_warnings(db: Connection, sweep: Sweep, others: Sequence[int]) -> list[str]:
    """A warning for each model whose name means another provider id or server in some of these sweeps."""
    servers = {model.name: sweep.servers(model.name) for model in sweep.spec.models}
    warnings = []
    for row in db.execute(_SQL["elsewhere"], {"others": list(others), "servers": as_json(servers)}):
        here = [Origin(route.provider_model, route.address) for route in sweep.routes_of[row["model"]]]
        each = Repointing.between(row["model"], [Origin(*origin) for origin in row["origins"]], here, 0)
        warnings.append(
            f"{each.model} is {' or '.join(each.now)} here, but {' or '.join(each.was)} in {listing(row['sweeps'])}. "
            "Those replies are not reused."
        )
    return warnings
