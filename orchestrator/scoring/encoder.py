"""A sentence encoder on onnxruntime: one thread, mean pooling, and the token limit of sentence-transformers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from orchestrator.errors import ServiceError

Vector = NDArray[np.float32]

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 512  # where a model states no limit of its own
_BATCH_TOKENS = 512  # larger batches are no faster on one thread, and take more memory
_CHARS_PER_TOKEN = 200  # more than a token ever holds, so what is cut unread would not have fitted
# This export leaves out the original's sentence_bert_config.json.
_TOKEN_LIMITS = {"Xenova/all-MiniLM-L6-v2": 256}


class Encoder:
    def __init__(self, weights: Path, tokenizer: Path, max_tokens: int, lower_case: bool) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4  # a failure is raised, and need not be printed too
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = {
            given.name: np.int32 if "int32" in given.type else np.int64 for given in self._session.get_inputs()
        }
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._lower_case = lower_case
        self.max_chars = max_tokens * _CHARS_PER_TOKEN

    def encode(self, texts: Sequence[str]) -> list[Vector]:
        """A unit vector for each text."""
        ids = [self._token_ids(text) for text in texts]
        # Texts of one length need no padding, so a vector never depends on what shared its batch.
        by_length: dict[int, list[int]] = defaultdict(list)
        for index, tokens in enumerate(ids):
            by_length[len(tokens)].append(index)
        vectors: dict[int, Vector] = {}
        for length, indexes in by_length.items():
            size = max(_BATCH_TOKENS // max(length, 1), 1)
            for start in range(0, len(indexes), size):
                batch = indexes[start : start + size]
                vectors.update(zip(batch, self._pooled([ids[index] for index in batch]), strict=True))
        return [vectors[index] for index in range(len(texts))]

    def _token_ids(self, text: str) -> list[int]:
        text = text.strip()[: self.max_chars].encode(errors="replace").decode()
        text = text.lower() if self._lower_case else text
        return list(self._tokenizer.encode(text).ids)

    def _pooled(self, rows: list[list[int]]) -> list[Vector]:
        ids = np.array(rows)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        feed = {name: known[name].astype(kind) for name, kind in self._inputs.items() if name in known}
        states = self._session.run(None, feed)[0]
        if states.ndim != 3:
            raise ValueError("its first output is not a vector for each token")
        means = states.astype(np.float32).mean(axis=1)
        return [mean / max(float(np.linalg.norm(mean)), 1e-12) for mean in means]


def load_encoder(model: str) -> Encoder:
    """The encoder in a folder or on the Hub. It needs an ONNX export and a tokenizer.json."""
    try:
        tokenizer, weights = _required(model, ("tokenizer.json",)), _required(model, _WEIGHTS)
        if model in _TOKEN_LIMITS:
            settings = {"max_seq_length": _TOKEN_LIMITS[model]}
        else:
            _check_pooling(model)
            settings = _settings(model, "sentence_bert_config.json")
        limit = settings.get("max_seq_length")
        if not limit:
            stated = _settings(model, "tokenizer_config.json").get("model_max_length", _MOST_TOKENS)
            limit = min(stated, _MOST_TOKENS)
        encoder = Encoder(weights, tokenizer, int(limit), bool(settings.get("do_lower_case")))
        encoder.encode(["A model that cannot run should fail now."])
    except ServiceError:
        raise
    except Exception as error:  # onnxruntime, tokenizers and the Hub's client each raise kinds of their own
        raise ServiceError(f"The model {model} cannot be used: {_first_line(error)}") from error
    return encoder


def _check_pooling(model: str) -> None:
    pooling = _settings(model, "1_Pooling/config.json")
    if not pooling.get("pooling_mode_mean_tokens", pooling.get("pooling_mode", "mean") == "mean"):
        raise ServiceError(f"The model {model} was not trained for mean pooling. Choose one that was.")


def _required(model: str, names: Sequence[str]) -> Path:
    reasons = []
    for name in names:
        try:
            return _fetch(model, name)
        except OSError as error:
            reasons.append(_first_line(error))
    raise ServiceError(
        f"{names[0]} of the model {model} cannot be loaded ({reasons[0].rstrip('.')}). "
        "Name a Hub model or a folder that holds tokenizer.json and onnx/model.onnx."
    )


def _settings(model: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_fetch(model, name).read_bytes()))
    except OSError:
        return {}


def _fetch(model: str, name: str) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir() or model.startswith(("/", ".", "~")):
        if not (folder / name).is_file():
            raise FileNotFoundError("no such file" if folder.is_dir() else "no such folder")
        return folder / name
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # A copy at hand keeps a sweep's values from one version of the model, and works offline.
    cached = try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
