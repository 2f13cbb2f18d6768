"""The functions that list the public names, one for each pinned file."""

from tests.release import names, web_names

SURFACES = (
    *(names.commands, names.output_fields, names.views, names.python_api, names.plugin_api),
    *(web_names.web, names.sandbox, names.worker),
)
