"""Why a sweep's models fail, from its stored replies."""

from dataclasses import asdict
from typing import Any

from orchestrator.analysis.false_steps import step_counts
from orchestrator.analysis.results import Results
from orchestrator.analysis.twins import twin_results
from orchestrator.analysis.wrong_answers import wrong_kinds
from orchestrator.app.results import coverage_json


def diagnosis_json(results: Results) -> dict[str, Any]:
    steps = step_counts(results, every_reply=True)
    return {
        **coverage_json(results),
        "twins": [row.as_json() for row in twin_results(results)],
        "wrong_kinds": list(map(asdict, wrong_kinds(results))),
        "steps": [asdict(series) | counts.as_json() for series, counts in steps.items()],
    }
