"""The reference values come from sentence-transformers 6.3 (all-MiniLM-L6-v2) and from rouge-score."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from orchestrator.errors import InputError, ServiceError
from orchestrator.scoring.embeddings import CosineSimilarity
from orchestrator.scoring.encoder import load_encoder
from orchestrator.scoring.similarity import DEFAULT_MODELS, load_metric
from tests.support import ROOT, missing

TRUTH = "Ann is Bob's aunt"
LONG_REPLY = "Cy is a baker. " * 40 + "Ann is Bob's aunt. " * 90  # its value depends on where it is cut
PAIRS = [
    (reply, TRUTH) for reply in (f"{TRUTH}.", "Ann is Bob's mother-in-law.", "It cannot be determined.", "", LONG_REPLY)
]
SBERT_VALUES = [0.994422, 0.905861, 0.058578, 0.106566, 0.321225]


@pytest.fixture(scope="module")
def sbert():
    try:
        return load_metric("sbert", None)
    except ServiceError as error:
        missing(str(error))


@pytest.fixture
def folder(sbert, tmp_path):
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (tmp_path / Path(name).name).symlink_to(hf_hub_download(DEFAULT_MODELS["sbert"], name, local_files_only=True))
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 256}))
    return tmp_path


def test_sbert_agrees_with_sentence_transformers(sbert):
    assert sbert.measure(PAIRS) == pytest.approx(SBERT_VALUES, abs=1e-5)


def test_rouge_agrees_with_rouge_score():
    assert load_metric("rouge2", None).measure([*PAIRS, ("18", "18")]) == [1, 0.75, 0, 0, 1, 0]


def test_a_repeated_pair_of_words_is_recalled_only_as_often_as_it_is_said():
    assert load_metric("rouge2", None).measure([("west west", "west west west"), ("a b a b", "a b")]) == [0.5, 1]


def test_thinking_is_not_measured(sbert):
    pairs = [(f"<think>Cy is a baker.</think>\n{TRUTH}", TRUTH), (f"<think>{TRUTH}</think>", TRUTH)]
    assert sbert.measure(pairs) == pytest.approx([1, SBERT_VALUES[3]], abs=1e-5)
    assert load_metric("rouge2", None).measure(pairs) == [1, 0]


def test_a_huge_or_broken_text_is_measured(sbert):
    huge, broken = sbert.measure([(LONG_REPLY * 7000, TRUTH), (f"{TRUTH}\ud800\0", TRUTH)])
    assert huge == pytest.approx(SBERT_VALUES[-1], abs=1e-5)
    assert broken > 0.8


def test_a_folder_serves_as_a_model_with_its_own_token_limit(folder):
    assert load_metric("sts_roberta", str(folder)).measure(PAIRS) == pytest.approx(SBERT_VALUES, abs=1e-5)
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 8}))
    assert load_metric("sbert", str(folder)).measure([(f"{TRUTH} and more", TRUTH)]) == pytest.approx([1], abs=1e-5)


def test_each_text_is_embedded_once_while_the_cache_holds_it(folder, monkeypatch):
    encoder, embedded = load_encoder(str(folder)), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: embedded.extend(texts) or encode(texts))
    metric = CosineSimilarity(encoder, cached_texts=3)
    first = metric.measure([("a", "b"), ("b", "a"), ("a", "c")])
    assert metric.measure([("a", "b")]) == first[:1]
    metric.measure([("d", "a")])
    metric.measure([("c", "a")])
    assert embedded == ["a", "b", "c", "d", "c"]
    assert metric.measure([]) == []


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("model.onnx", None, "onnx/model.onnx of the model .* cannot be loaded"),
        ("model.onnx", "version https://git-lfs", "cannot be used"),
        ("tokenizer.json", "{", "cannot be used"),
        ("1_Pooling/config.json", '{"pooling_mode_mean_tokens": false}', "mean pooling"),
    ],
)
def test_a_model_that_cannot_be_had_gives_the_reason(folder, name, content, reason):
    (folder / name).unlink(missing_ok=True)
    if content:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    with pytest.raises(ServiceError, match=reason):
        load_metric("sbert", str(folder))


def test_a_missing_folder_and_an_unknown_metric_are_named(tmp_path):
    with pytest.raises(ServiceError, match="no such folder"):
        load_metric("sbert", str(tmp_path / "gone"))
    with pytest.raises(InputError, match="Did you mean 'rouge2'"):
        load_metric("rouge", None)


def test_scoring_and_prompts_import_no_heavy_library():
    check = (
        "import sys, orchestrator.scoring.similarity, orchestrator.scoring.judge, orchestrator.prompts.strategy;"
        "print(sorted({'numpy', 'onnxruntime', 'tokenizers', 'jinja2', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True) == "[]\n"
