"""Plug-ins, installed as a package would be."""

import os
import re

from tests.support import ROOT

# To follow the example of docs/plugins.md.
RAISES_ON_B = """
def fussy(answer, reading, target):
    if answer == "b":
        raise ZeroDivisionError("no b, please")
    return compare_letters(answer, reading, target)
LETTER = replace(LETTER, compare=fussy)
"""


def documented(page, provider=False):
    """The Python examples of a page of the manual: those of its provider, or the others."""
    text = (ROOT / "docs" / page).read_text().partition("## A provider")[2 if provider else 0]
    return "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))


def install(rig, name, code):
    """Installing it again replaces its code. Returns the environment as it was."""
    site = rig.folder / "site"
    metadata = site / f"{name}_plugin-1.0.dist-info"
    metadata.mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}-plugin\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[infersweep.plugins]\n{name} = {name}_plugin\n")
    (site / f"{name}_plugin.py").write_text(f"from dataclasses import replace\n{code}\n")
    return put_on_path(rig, site)


def put_on_path(rig, site):
    without = rig.environment
    path = os.pathsep.join(filter(None, [str(site), without.get("PYTHONPATH")]))
    rig.environment = without | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    return without
