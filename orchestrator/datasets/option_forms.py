"""A source's own options, described plainly enough for a form or a help text."""

from dataclasses import dataclass
from typing import Any

from orchestrator.files.documents import parse_yaml
from orchestrator.model.options import GeneratorOptions, Options


@dataclass(frozen=True)
class OptionForm:
    name: str
    title: str
    hint: str
    json_type: str | None
    choices: tuple[Any, ...]  # empty where any value may be typed
    many: bool  # several of the choices may be taken
    default: Any


def option_forms(model: type[Options]) -> list[OptionForm]:
    """A form for each option that not every source has. A generator's also include `twins`."""
    properties = model.model_json_schema()["properties"]
    hidden = set(Options.model_fields)
    if issubclass(model, GeneratorOptions):
        hidden.remove("twins")
    return [_form(name, schema) for name, schema in properties.items() if name not in hidden]


def typed_value(form: OptionForm, text: str) -> Any:
    """What a user typed, as a sweep file would hold it. None for a blank."""
    if not text.strip():
        return None
    if form.json_type == "string":
        return text.strip()
    return parse_yaml(text, form.title).data


def _form(name: str, schema: dict[str, Any]) -> OptionForm:
    alternatives = [each for each in schema.get("anyOf", []) if each.get("type") != "null"]
    if len(alternatives) == 1:
        schema = alternatives[0] | schema
    several = schema.get("items", {}).get("enum", ())
    return OptionForm(
        name=name,
        title=schema.get("title", name.capitalize()),
        hint=schema.get("description", ""),
        json_type=schema.get("type"),
        choices=tuple(several or schema.get("enum", ())),
        many=bool(several),
        default=schema.get("default"),
    )
