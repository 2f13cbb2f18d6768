"""The JSON Schema of a sweep file, for editors: its model, widened to the short forms that a file may use."""

from typing import Any

from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.model.options import Options
from orchestrator.model.provider import PROVIDERS
from orchestrator.model.source import SOURCES
from orchestrator.prompts.strategy import BUILT_IN_STRATEGIES
from orchestrator.scoring.similarity import METRICS
from orchestrator.stats.stopping.rule import RULES
from orchestrator.stats.stopping.until import MAX_CALLS
from orchestrator.sweeps.spec import SweepSpec

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_ABOUT = {
    "name": "Names the sweep in every command. Default: the file's name.",
    "seed": "The same file and seed give the same samples.",
    "accounts": "Providers, keys and limits; or the path of a file that holds them.",
    "models": "Each must be served by an account.",
    "datasets": "Built-in sources, stored data sets or files.",
    "strategies": "direct, cot, pot, free, or your own.",
    "repeats": "How often each prompt is asked.",
    "params": "Sent to the provider as written, such as temperature and max_tokens.",
    "budget_usd": "The sweep stops when this is spent.",
    "reuse": "Take replies to the same prompts from all other sweeps, or from those named.",
    "until": "Stop when the answer is known.",
    "metrics": "The similarities to measure.",
    "equivalents": "More words that count as a label.",
    "program_timeout_s": "Wall time for each model-written program.",
}


def sweep_schema() -> Schema:
    schema = SweepSpec.model_json_schema()
    fields, models = schema["properties"], schema["$defs"]
    schema["required"].remove("name")
    _add_source_options(models)

    def allow(properties: Schema, name: str, *forms: Schema) -> None:
        properties[name] = {"anyOf": [properties[name], *forms]}

    for name, short in (("models", _TEXT), ("datasets", _TEXT), ("strategies", {"enum": list(BUILT_IN_STRATEGIES)})):
        allow(fields[name], "items", short)
        allow(fields, name, short)
    allow(fields, "accounts", _TEXT)
    allow(fields, "reuse", _TEXT)
    allow(fields["equivalents"], "additionalProperties", _TEXT)
    allow(fields, "metrics", {"enum": list(METRICS)}, {"type": "array", "items": {"enum": list(METRICS)}})
    targets = {name: {"type": ["number", "string", "null"]} for name in (*RULES.built_in, MAX_CALLS)}
    rules = [
        {"enum": [*RULES.built_in, None]},
        {"type": "object", "properties": targets, "additionalProperties": False},
    ]
    fields["until"] = {"anyOf": rules}
    account = models["AccountSpec"]["properties"]
    account["provider"]["examples"] = list(PROVIDERS.built_in)
    allow(account, "key_env", _TEXT, {"type": "null"})
    allow(models["ModelSpec"]["properties"], "size", _TEXT)
    allow(models["ModelSpec"]["properties"], "strategies", _TEXT)
    allow(account, "models", _TEXT, _TEXTS)
    for name, about in _ABOUT.items():
        fields[name]["description"] = about
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "An infersweep sweep file"}


def _add_source_options(models: Schema) -> None:
    """Name the sources' options, for an editor's completion. Each source checks their values itself."""
    options = models["Selection"]["properties"]
    options["source"]["examples"] = list(SOURCES.built_in)
    of_sources: list[type[Options]] = [QuestionOptions, *(source.options for source in SOURCES.built_in.values())]
    for model in of_sources:
        for name, field in model.model_fields.items():
            if name not in Options.model_fields:
                options.setdefault(name, {"description": field.description or field.title or name})
    options["k"] = {"type": ["integer", "string", "array", "null"], "description": "Such as 5, [2, 3] or 2-10"}
    for name in ("only", "twins"):
        options[name] = {"anyOf": [options[name], {"type": ["string", "boolean"]}]}
