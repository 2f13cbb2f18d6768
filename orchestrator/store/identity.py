"""The digests that stored jobs carry. A change to their form would have every reply bought, or judged, again."""

import hashlib

import orjson

from orchestrator.model.sample import Sample
from orchestrator.sweeps.spec import Judging


def prompt_digest(messages: bytes) -> bytes:
    """The digest of a prompt, whose `messages` are compact JSON."""
    return hashlib.blake2b(messages, digest_size=16).digest()


def judging_key(judging: Judging) -> bytes:
    return orjson.dumps(judging.model_dump(include=set(Judging.model_fields)), option=orjson.OPT_SORT_KEYS)


def answer_key(sample: Sample, measured: bool, judging: bytes) -> int:
    """The digest of all that a reply is judged against. `judging` is from `judging_key`."""
    judged_by = [sample.kind, sample.expected, list(sample.given.values()) or None, sample.truth, measured]
    digest = hashlib.blake2b(orjson.dumps(judged_by) + judging, digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
