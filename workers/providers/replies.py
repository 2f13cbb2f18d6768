"""From a reply's JSON to a Reply. The dialect finds the answer; what is done with it here is the same for all."""

import re

from orchestrator.model.dialect import DIALECTS, Completion, Dialect
from orchestrator.providers.fields import amount, string, token_count
from orchestrator.providers.finishes import is_server_fault, read_finish, what_cut
from workers.providers.outcomes import Fault, Reply

_THINK_TAG = re.compile(r"<(/?)(?:think|thought)>")
_CAP_REACHED = re.compile(
    r"max_(?:completion_|output_)?tokens\W? (?:or model output limit |limit )?(?:was|has been) reached", re.IGNORECASE
)


def read_reply(dialect: Dialect, data: object, max_tokens: object) -> Reply | None:
    """The reply in a body, or None if it holds an error or no answer. It raises whatever a plug-in's dialect does."""
    if data is None or (isinstance(data, dict) and (data.get("error") or data.get("success") is False)):
        return None
    completion = dialect.read(data)
    if completion is None and dialect.name in DIALECTS.built_in:
        completion = _in_any_built_in_form(data)
    if completion is None:
        return None
    reply = _checked(completion)
    if "<" in reply.text:
        _move_thinking(reply)
    read_finish(reply, max_tokens)
    if is_server_fault(reply):
        return None
    if reply.truncated:
        reply.cut_by = what_cut(reply, token_count(max_tokens))
    return reply


def reply_in_refusal(fault: Fault, max_tokens: object) -> Reply | None:
    """OpenAI answers 400 where reasoning has used up max_tokens. That is a truncated reply with no text."""
    if fault.reaction != "bad_prompt" or not _CAP_REACHED.search(fault.message):
        return None
    return Reply("", finish="length", truncated=True, output_tokens=token_count(max_tokens), cut_by="max_tokens")


def _in_any_built_in_form(data: object) -> Completion | None:
    """A gateway may take a request in one dialect and pass on a reply in another."""
    for dialect in DIALECTS.built_in.values():
        completion = dialect.read(data)
        if completion:
            return completion
    return None


def _checked(completion: Completion) -> Reply:
    """Check each field's type.

    A dialect may pass on what a server sent, and one bad value would fail a whole commit.
    """
    if not isinstance(completion, Completion) or not isinstance(completion.text, str):
        raise TypeError("`read` must give None, or a Completion whose text is a string")
    return Reply(
        completion.text,
        string(completion.reasoning),
        string(completion.finish),
        bool(completion.truncated),
        bool(completion.refused),
        token_count(completion.input_tokens),
        token_count(completion.output_tokens),
        token_count(completion.reasoning_tokens),
        string(completion.served_model),
        token_count(completion.cached_tokens),
        token_count(completion.cache_write_tokens),
        string(completion.filtered),
        amount(completion.cost_usd),
        string(completion.service_tier),
        string(completion.backend),
        amount(completion.working_ms),
        string(completion.native_dialect),
    )


def _move_thinking(reply: Reply) -> None:
    """Take <think> blocks out of the answer. A chat template may have opened one, and max_tokens may cut one off."""
    pieces = _THINK_TAG.split(reply.text)
    if len(pieces) == 1:
        return
    answer: list[str] = []
    thoughts = [reply.reasoning or ""]
    if pieces[1] == "/":  # the first tag closes a block that the chat template opened
        thoughts.append(pieces[0])
    else:
        answer.append(pieces[0])
    for slash, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        if slash:
            answer.append(piece)
        else:
            thoughts.append(piece)
    reply.text = "".join(answer).strip()
    reply.reasoning = "\n".join(filter(None, map(str.strip, thoughts))) or None
