"""The syntax of templates: `{name}` is a placeholder, `{{` and `}}` are braces, and nothing is evaluated."""

import re
from collections.abc import Container, Mapping

NAME = r"[^\W\d]\w*"

_TOKEN = re.compile(rf"\{{\{{|\}}\}}|\{{({NAME})\}}|\{{")
_SHOWN_CHARACTERS = 30


def placeholders(template: str) -> list[str]:
    """The names in `template`, each once, in order. ValueError for a brace that opens none."""
    names = []
    for token in _TOKEN.finditer(template):
        if token[0] == "{":
            shown = "".join(template[token.start() :][:_SHOWN_CHARACTERS].partition("}")[:2])
            raise ValueError(f"'{shown}' is not a placeholder. Write one as {{male_name1}}, and a brace as {{{{.")
        if token[1]:
            names.append(token[1])
    return list(dict.fromkeys(names))


def fill(template: str, values: Mapping[str, str]) -> str:
    """One pass, so that braces in a value stay as they are."""
    return _TOKEN.sub(lambda token: values.get(token[1], token[0]) if token[1] else token[0][0], template)


def list_name(placeholder: str, lists: Container[str]) -> str:
    """`male_name2` draws from `male_name`, unless a list has a longer part of that name."""
    stem = placeholder.rstrip("0123456789")
    longer = (placeholder[:end] for end in range(len(placeholder), len(stem), -1))
    return next((name for name in longer if name in lists), stem)
