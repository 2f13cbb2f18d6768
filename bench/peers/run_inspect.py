"""Inspect AI through its OpenAI-compatible provider, with its display and live log off and its usual .eval log."""

import os

from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.model import get_model
from inspect_ai.scorer import pattern
from inspect_ai.solver import generate
from work import LAST_WORD, MAX_TOKENS, MODEL, read_options, report


def main() -> None:
    options = read_options()
    os.environ["XDG_DATA_HOME"] = str(options.scratch_dir / "data")  # where it keeps its traces
    dataset = json_dataset(str(options.work_file), FieldSpec(input="question", target="answer"))
    model = get_model(f"openai-api/standin/{MODEL}", base_url=options.base_url, api_key="none", stream=options.stream)
    (log,) = eval(
        Task(dataset=dataset, solver=generate(), scorer=pattern(LAST_WORD)),
        model=model,
        max_connections=options.in_flight,
        temperature=0,
        max_tokens=MAX_TOKENS,
        log_dir=str(options.scratch_dir / "logs"),
        display="none",
        log_realtime=False,
        score_display=False,
    )
    if log.status != "success":
        raise SystemExit(f"Inspect AI failed: {log.error}")
    jobs = log.results.completed_samples
    report(jobs, round(jobs * log.results.scores[0].metrics["accuracy"].value))


if __name__ == "__main__":
    main()
