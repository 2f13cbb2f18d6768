"""Checkpoints as local models."""

import json
import shutil
from pathlib import Path

import httpx
import pytest
from huggingface_hub import hf_hub_download

from orchestrator.app.running import prepare_local_models
from orchestrator.embedded.checkpoints import CONVERTED_FILES
from orchestrator.embedded.model_ids import folder_beside
from orchestrator.embedded.models import prepare_model, resolve_model, serve_model
from orchestrator.errors import InputError
from orchestrator.sweeps.loading import load_sweep
from tests.support import downloads_needed

CONFIG = {"model_type": "llama", "vocab_size": 49152}
ADAPTER = {"config.json": None, "model.safetensors": None, "adapter_model.safetensors": "weights"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("INFERSWEEP_CACHE", str(tmp_path / "cache"))
    (made := tmp_path / "checkpoint-500").mkdir()
    for name in CONVERTED_FILES:
        (made / name).write_text(json.dumps(CONFIG))
    return made


def test_a_changed_folder_is_another_model_and_one_saved_again_is_not(folder):
    first = resolve_model("./checkpoint-500", folder.parent)
    assert first.startswith(f"{folder}@") and resolve_model(first, Path("/elsewhere")) == first
    (folder / "model.safetensors").write_text(json.dumps(CONFIG))
    (folder / "optimizer.pt").write_text("not the model")
    assert resolve_model(str(folder), Path()) == first
    (folder / "model.safetensors").write_text("trained further")
    assert resolve_model(str(folder), Path()) != first
    with pytest.raises(InputError, match="has changed since the sweep was enqueued"):
        prepare_model(first)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config.json": "{"}, "config.json: It is not JSON"),
        ({"tokenizer.json": None}, "has no tokenizer.json"),
        ({"model.safetensors": None}, "has no weights"),
        ({"config.json": None}, "has no config.json"),
        (ADAPTER | {"adapter_config.json": "{}"}, "names no model"),
        (ADAPTER | {"adapter_config.json": '{"base_model_name_or_path": "./gone"}'}, "base model is not at ./gone"),
    ],
)
def test_a_folder_that_is_no_whole_model_is_refused_with_its_cause(folder, files, cause):
    for name, text in files.items():
        (folder / name).unlink(missing_ok=True)
        if text:
            (folder / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        resolve_model(str(folder), Path())


@pytest.mark.parametrize(
    "other", [{"model_type": "qwen3"}, {"vocab_size": 128256}, {"rope_scaling": {"rope_type": "yarn"}}]
)
def test_another_architecture_is_not_converted_and_names_the_extra(folder, other):
    (folder / "config.json").write_text(json.dumps(CONFIG | other))
    with pytest.raises(InputError, match=r"infersweep\[transformers\]"):
        prepare_model(resolve_model(str(folder), Path()))


def test_an_adapter_is_another_model_when_its_base_has_changed(folder):
    (adapter := folder.parent / "runs" / "lora").mkdir(parents=True)
    (adapter / "adapter_config.json").write_text('{"base_model_name_or_path": "checkpoint-500"}')
    (adapter / "adapter_model.safetensors").write_text("weights")
    first = resolve_model(str(adapter), Path())
    (folder / "model.safetensors").write_text("trained further")
    assert resolve_model(str(adapter), Path()) != first


def load(folder, models, entries, **fields):
    spec = {"accounts": {"here": {"provider": "local", "models": models}}, "models": entries}
    spec["datasets"] = [{"source": "ancestry", "k": 1, "limit": 1}]
    (folder / "s.yaml").write_text(json.dumps(spec | fields))
    return load_sweep(folder / "s.yaml", None)


CONSTRAINED = {
    "strategies": [{"name": "held", "like": "direct", "constrain": True}],
    "datasets": [{"source": "kinship", "k": 2, "limit": 1}],
}


@pytest.mark.parametrize(
    ("entry", "fields", "advice"),
    [("m", CONSTRAINED, "Remove `constrain`"), ({"name": "m", "effort": 64}, {}, "Give the effort as a level")],
)
def test_what_only_llama_cpp_takes_is_refused_for_a_folder_that_transformers_serves(folder, entry, fields, advice):
    models = {"m": str(folder)}
    assert load(folder.parent, models, [entry], **fields).job_count == 1
    (folder / "config.json").write_text(json.dumps(CONFIG | {"model_type": "qwen3"}))
    with pytest.raises(InputError, match=f"m is served by Transformers, .* {advice}"):
        load(folder.parent, models, [entry], **fields)
    assert load(folder.parent, models, [{"name": "m", "effort": "low"}]).job_count == 1


def test_constrain_is_refused_once_a_checkpoint_from_the_hub_turns_out_to_need_transformers(folder, monkeypatch):
    def fetch(module, arguments, lock):
        shutil.copytree(folder, folder_beside(arguments[-1]))

    monkeypatch.setattr("orchestrator.embedded.models.run_task", fetch)
    monkeypatch.setattr("orchestrator.embedded.transformers_server.require_installed", lambda model: None)
    sweep = load(folder.parent, {"m": "owner/repo"}, ["m"], **CONSTRAINED)
    with pytest.raises(InputError, match="Remove `constrain`"):
        prepare_local_models(sweep)


def test_a_glob_gives_a_row_for_each_checkpoint_in_the_order_of_steps(folder):
    for name in ("checkpoint-1000", "final-7b"):
        shutil.copytree(folder, folder.with_name(name))
    sweep = load(folder.parent, {"tuned": "./*"}, [{"name": "tuned", "params": {"temperature": 0}}])
    assert [(model.name, model.step, model.params) for model in sweep.spec.models] == [
        (f"tuned/{name}", step, {"temperature": 0})
        for name, step in (("checkpoint-500", 500), ("checkpoint-1000", 1000), ("final-7b", None))
    ]
    assert sweep.spec.accounts["here"].models["tuned/checkpoint-500"] == resolve_model(str(folder), Path())

    as_eval_does = load(folder.parent, ["./checkpoint-*"], ["./checkpoint-*"])
    assert [model.name for model in as_eval_does.spec.models] == ["./checkpoint-500", "./checkpoint-1000"]
    with pytest.raises(InputError, match="matches no checkpoint"):
        load(folder.parent, ["./step-*"], ["./step-*"])
    with pytest.raises(InputError, match="Name one inside it, such as checkpoint-1000"):
        resolve_model(str(folder.parent), Path())


@pytest.mark.slow
def test_a_base_model_saved_as_transformers_5_does_carries_a_text_on_and_does_not_chat(home, tmp_path):
    with downloads_needed():
        for name in CONVERTED_FILES:
            shutil.copyfile(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name), tmp_path / name)
    config, chat = (json.loads((tmp_path / name).read_text()) for name in ("config.json", "tokenizer_config.json"))
    config["rope_parameters"] = {"rope_type": "default", "rope_theta": config.pop("rope_theta")}
    del chat["chat_template"]
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(chat))
    model = resolve_model(str(tmp_path), Path())
    with downloads_needed():
        prepare_model(model)
    with pytest.raises(InputError, match="api: completions"), serve_model(model):
        pass
    with serve_model(model, to_chat=False) as server:
        body = {"prompt": "The capital of France is", "temperature": 0, "max_tokens": 3}
        headers = {"Authorization": f"Bearer {server.api_key}"}
        reply = httpx.post(f"{server.base_url}/completions", json=body, headers=headers, timeout=200, trust_env=False)
    assert "Paris" in reply.json()["choices"][0]["text"]
