"""lm-eval through its Python API and `local-chat-completions`, storing results and samples as --log_samples does."""

import os

from work import LAST_WORD, MAX_TOKENS, MODEL, read_options, report


def main() -> None:
    options = read_options()
    # These are read at import. Offline, `datasets` does not report each load to its makers.
    os.environ.update(HF_HOME=str(options.scratch_dir / "hf"), HF_HUB_OFFLINE="1", TQDM_DISABLE="1")
    from lm_eval import simple_evaluate
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager

    task = {
        "task": "work",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(options.work_file)}},
        "test_split": "test",
        "output_type": "generate_until",
        # Field names in place of Jinja templates, which lm-eval would compile for every sample.
        "doc_to_text": "question",
        "doc_to_target": "answer",
        "generation_kwargs": {"until": [], "do_sample": False, "temperature": 0, "max_gen_toks": MAX_TOKENS},
        "filter_list": [
            {"name": "last", "filter": [{"function": "regex", "regex_pattern": LAST_WORD}, {"function": "take_first"}]}
        ],
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    tracker = EvaluationTracker(output_path=str(options.scratch_dir / "results"))
    results = simple_evaluate(
        model="local-chat-completions",
        model_args={
            "model": MODEL,
            "base_url": f"{options.base_url}/chat/completions",
            "num_concurrent": options.in_flight,
            "tokenizer_backend": None,
            "tokenized_requests": False,
        },
        tasks=[task],
        task_manager=TaskManager(include_defaults=False),  # spares it indexing its own thousands of tasks
        apply_chat_template=True,
        use_cache=str(options.scratch_dir / "cache") if options.cache else None,
        evaluation_tracker=tracker,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results, samples)
    tracker.save_results_samples("work", samples["work"])
    report(len(samples["work"]), int(sum(sample["exact_match"] for sample in samples["work"])))


if __name__ == "__main__":
    main()
