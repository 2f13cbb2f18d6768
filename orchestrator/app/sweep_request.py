"""What a client may say of a sweep. It has no field for an account or a path: the server adds its own accounts."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from orchestrator.app.uploads import as_offered, located, read_upload, uploaded_name, uploads_dir
from orchestrator.datasets.templates.exchange import as_yaml
from orchestrator.errors import InputError
from orchestrator.files.documents import Document, validated
from orchestrator.model.kind import Style
from orchestrator.model.options import Selection
from orchestrator.prompts.strategy import Example
from orchestrator.prompts.templates import MAX_TEMPLATE_CHARS
from orchestrator.store.database import connect
from orchestrator.store.datasets import StoredSources
from orchestrator.store.kept_prompts import with_kept_prompts
from orchestrator.sweeps.accounts import AccountSpec, Strict, Whole, serving
from orchestrator.sweeps.loading import build_sweep, refuse_left_out_params
from orchestrator.sweeps.models import ModelSpec
from orchestrator.sweeps.names import Label
from orchestrator.sweeps.params import Params
from orchestrator.sweeps.private_params import with_public_params
from orchestrator.sweeps.spec import SweepFields
from orchestrator.sweeps.sweep import Sweep

MAX_DATASETS = 20


class OwnStrategy(Strict):
    """As an entry of a sweep file's `strategies`, with the template's text in `prompt`."""

    name: Label = "own"
    like: Style | None = None
    prompt: Annotated[str, Field(min_length=1, max_length=MAX_TEMPLATE_CHARS)] | None = None
    system: str | None = None
    examples: list[Example] | None = None
    params: Params = Field(default={})
    repeats: Whole | None = None
    constrain: bool = False


class SweepRequest(SweepFields):
    """The fields of a sweep file. A `source` is a built-in, a stored data set, or an upload's `upload:ID`."""

    models: Annotated[list[Label | ModelSpec], Field(min_length=1)]
    datasets: Annotated[list[Selection], Field(min_length=1, max_length=MAX_DATASETS)]
    strategies: Annotated[list[Style | Literal["dissertation"] | OwnStrategy], Field(min_length=1)] = Field(
        default=["direct"]
    )
    metrics: list[Literal["sbert", "sts_roberta", "rouge2"]] | None = None
    model_params: dict[Label, Params] = Field(default={}, description="Parameters for single models.")
    batch: bool = Field(default=False, description="Use the batch API of each account that has one.")

    @property
    def served_models(self) -> list[str]:
        return [model if isinstance(model, str) else model.base for model in self.models]


def sweep_mapping(request: SweepRequest, accounts: Mapping[str, AccountSpec]) -> dict[str, Any]:
    used = {name for model in request.served_models for name in serving(accounts, model)}
    fields = request.model_dump(mode="json", exclude_defaults=True)
    for selection in fields["datasets"]:
        selection["source"] = located(selection["source"])
    for index, (model, entry) in enumerate(zip(request.served_models, fields["models"], strict=True)):
        if model in request.model_params:
            given = {"name": entry} if isinstance(entry, str) else entry
            fields["models"][index] = {"params": request.model_params[model]} | given
    if "strategies" in fields:
        fields["strategies"] = [
            each if isinstance(each, str) else {"name": "own", **each} for each in fields["strategies"]
        ]
    inline = {
        name: each.model_dump(mode="json", exclude_defaults=True) for name, each in accounts.items() if name in used
    }
    if request.batch:
        batching = [name for name in inline if accounts[name].preset.batches]
        if not batching:
            raise InputError("No account of these models has a batch API.", "batch")
        for name in batching:
            inline[name]["batch"] = True
    fields = {name: value for name, value in fields.items() if name not in ("model_params", "batch")}
    return {"name": request.name, "accounts": inline, **fields}


def request_of(spec: Mapping[str, Any]) -> SweepRequest:
    """A stored sweep as a client would ask for it, to clone or extend it."""
    fields = {name: value for name, value in spec.items() if name != "accounts"}
    models = [{"name": each} if isinstance(each, str) else each for each in spec.get("models", [])]
    plain = [each for each in models if each.keys() <= {"name", "params"}]
    fields["models"] = [each.get("name") if each in plain else each for each in models]
    fields["model_params"] = {each.get("name"): each["params"] for each in plain if each.get("params")}
    fields["batch"] = any(account.get("batch") for account in spec.get("accounts", {}).values())
    fields["datasets"] = [each | {"source": as_offered(each["source"])} for each in spec.get("datasets", [])]
    if "strategies" in spec:
        fields["strategies"] = []
        for strategy in spec["strategies"]:
            has_only_a_name = isinstance(strategy, dict) and set(strategy) == {"name"}
            fields["strategies"].append(strategy["name"] if has_only_a_name else strategy)
    if isinstance(spec.get("metrics"), dict) and not any(spec["metrics"].values()):
        fields["metrics"] = list(spec["metrics"])
    try:
        request = validated(SweepRequest, Document(fields, ""))
        for selection in request.datasets:
            located(selection.source)
    except InputError as error:
        raise InputError(f"This sweep has parts that only a sweep file can give, so edit its file. {error}") from None
    return request


def open_sweep(mapping: Mapping[str, Any], database_url: str) -> Sweep:
    with connect(database_url) as db:
        # The document has no name, so that no error points at a line of a file that nobody wrote.
        sweep = build_sweep(
            Document(mapping, ""), uploads_dir(), StoredSources(lambda: db), read_upload, partial(with_kept_prompts, db)
        )
    refuse_left_out_params(sweep)
    return sweep


def sweep_file(mapping: Mapping[str, Any]) -> str:
    """A file for `orchestrator run`, which looks for an uploaded file beside it. It shows no secret."""
    notes = []
    datasets = []
    for selection in mapping.get("datasets", []):
        file_name = uploaded_name(selection["source"])
        if file_name:
            notes.append(f"# Put {file_name} beside this file.\n")
        datasets.append(selection | {"source": file_name or selection["source"]})
    return "".join(notes) + as_yaml(with_public_params(mapping) | {"datasets": datasets})
