"""Decide what a refusal means. Codes and phrases outrank the status, and no rule asks which provider was called."""

import re
from dataclasses import dataclass
from typing import Any

from orchestrator.providers.fields import first, mapping
from orchestrator.providers.presets import GEMINI
from workers.providers.outcomes import Failure, Fault, Reaction
from workers.providers.stated_limits import stated_limit
from workers.providers.timing import Headers, seconds_until, stated_wait_s, until_midnight_s, until_next_month_s

EXAMINED_BYTES = 16_384
NO_API = "no API answers at this address"
# A wait beyond these is more likely a provider's bug than a fact. Asking again costs one call.
MAX_WAIT_S = {"retry": 300.0, "throttled": 3600.0, "quota": 32 * 86400.0}
# Words that differ from one call's refusal to the next: ids, times and counts. Postgres reads this pattern too.
VARYING_WORDS = r"\S*\d\S*|\S{24,}"

# In order of rank: a bad account id (7003) comes with "no route" (7000), which alone means a bad model path.
_CLOUDFLARE_CODES: dict[Reaction, tuple[int, ...]] = {
    "bad_key": (10000, 3023, 7003),
    "throttled": (3021,),
    "retry": (3040, 3007, 3008),
    "bad_model": (5028, 5007, 3042, 5035, 5016, 5018, 3041, 5005, 7000),
    "bad_prompt": (5021, 3006, 8007, 3003, 5004, 5006),
}
_CLOUDFLARE_DAY_SPENT = (4006, 3036)
_CLOUDFLARE_TOO_LARGE = (5021, 3006)

# For an error inside an HTTP 200 that gives no status of its own.
_STATUS_OF_KIND = {
    "rate_limit": 429,
    "authentication": 401,
    "not_found": 404,
    "invalid_request": 400,
    "invalid_prompt": 400,
    "context_length_exceeded": 400,
    "timeout_error": 504,
}
_TIMED_OUT = (408, 504, 524)

_NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low|api usage limits|credits are depleted"
    r"|blocked_api_access"
)
_BAD_KEY = re.compile(r"api key (?:not valid|expired)|api_key_invalid|invalid_api_key")
_BAD_MODEL = re.compile(
    r"model_not_(?:supported|found)|model_decommissioned|not a valid model id"
    r"|model not exist|model identifier is invalid|only supported in v1/responses"
)
# For a 403: Groq's model permissions, OpenAI's projects, Bedrock's model access, LiteLLM's keys and gated models.
_MODEL_FORBIDDEN = re.compile(
    r"model_permission|model_access|access to (?:the |this )?model|(?:access|use|call) (?:the |this )?model\b"
    r"|\bmodel\b.{0,120} is (?:blocked|restricted|gated|disabled|not (?:allowed|available|enabled|permitted))"
)
_OVERFLOW = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) is too long|request[ _]too[ _]large|maximum model length"
    r"|input token count|reduce the length|`inputs` tokens|max[_-]model[_-]len|requires more system memory"
)
_OVERFLOW_AS_A_5XX = re.compile(r"exceed_context_size|exceeds the (?:available )?context|requires more system memory")
_MODERATED = re.compile(r"moderation|flagged|content[ _](?:filter|policy|management)|invalid_prompt")
_BUSY = re.compile(r"server (?:is )?busy|no slots? (?:is )?available|too many concurrent|maximum pending requests")
# An Anthropic key that belongs to no workspace, and a wrong key at a LiteLLM that has no database to look it up in.
_KEY_INCOMPLETE = re.compile(r"anthropic-workspace-id|no connected db")
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unrecognized|unknown|not permitted|not allowed|instead")


@dataclass(frozen=True)
class _Refusal:
    status: int  # the error's own, where it came inside an HTTP 200
    error: dict[str, Any]
    cloudflare_codes: list[object]
    said: str  # the error's message, type and code, in lower case
    body: str  # in lower case; it may quote the prompt, so only 429s and exact codes are looked for here


def classify(status: int, headers: Headers, body: bytes, data: object, now: float, max_tokens: object = None) -> Fault:
    """The fault for a response that holds no answer. `data` is the body's JSON value. The message is not yet safe."""
    text = body[:EXAMINED_BYTES].decode("utf-8", "replace")
    error, codes = _find_error(data)
    detail = str(error.get("message") or _without_markup(text))[:EXAMINED_BYTES]
    if isinstance(relayed := mapping(error.get("metadata")).get("raw"), str):
        detail += f": {relayed[:EXAMINED_BYTES]}"  # OpenRouter's own message says only that the backend failed
    if not error and 200 <= status < 300:
        message = f"HTTP {status}, but not a model's reply: {detail or 'an empty body'}"
        return Fault("retry", message, maybe_billed=_shows_work(data, text))
    if 300 <= status < 400:
        target = headers.get(b"location", b"another address").decode("latin-1")
        return Fault("bad_model", f"HTTP {status}: redirected to {target}. Correct base_url.", model_only=True)

    said = f"{detail} {error.get('type', '')} {error.get('code', '')}".lower()
    refusal = _Refusal(_own_status(error, said) if status < 300 else status, error, codes, said, text.lower())
    wait_s = stated_wait_s(headers, refusal.body, now)
    reaction = _cloudflare_reaction(refusal)
    fault = None if reaction else _spent_quota(refusal, headers, wait_s, now)
    if fault is None:
        reaction = reaction or _reaction(refusal)
        fault = Fault(reaction, "", wait_s if reaction in ("retry", "throttled") else None, reaction == "bad_model")
        if reaction == "bad_prompt":
            fault.failure = _failure_of_this_prompt(refusal)
            fault.prompt_specific = fault.failure is not None
            fault.limit = stated_limit(said, fault.failure == "overflow", max_tokens)
        fault.busy = reaction in ("retry", "throttled") and _BUSY.search(said) is not None
    fault.from_provider = True
    fault.timed_out = fault.reaction == "retry" and refusal.status in _TIMED_OUT
    fault.maybe_billed = fault.timed_out or (status < 300 and _shows_work(data, text))
    if fault.wait_s is not None:
        fault.wait_s = min(fault.wait_s, MAX_WAIT_S[fault.reaction])
    label = f"HTTP {status}, code {codes[0]}" if codes else f"HTTP {status}"
    fault.message = f"{label}: {detail}" if detail else label
    if status in (404, 405) and not error:
        fault.message = f"{label}: {NO_API}. Check the address. {detail}"
    return fault


def gist(message: str) -> str:
    """What is the same each time that a provider gives this refusal."""
    return re.sub(VARYING_WORDS, "#", message)


def rejects_token_field(fault: Fault, other_field: str) -> bool:
    """Whether the server wants the other of max_tokens and `other_field`."""
    said = fault.message.lower()
    return (
        fault.reaction == "bad_prompt"
        and not fault.prompt_specific
        and other_field.lower() in said
        and _UNKNOWN_FIELD.search(said) is not None
    )


def _shows_work(data: object, text: str) -> bool:
    """Whether a 2xx body with no answer in it is what is left of one."""
    if data is None:
        return text.lstrip()[:1] in ("", "{")
    top = mapping(data)
    return "output" in top or any(top.get(name) for name in ("choices", "content", "result", "usage"))


def _find_error(data: object) -> tuple[dict[str, Any], list[object]]:
    """The error object wherever this provider keeps it, and Cloudflare's codes."""
    top = first(data) or mapping(data)
    if error := first(top.get("errors")):
        return error, [mapping(entry).get("code") for entry in top["errors"][:20]]
    found = top.get("error") or first(top.get("choices")).get("error")
    if isinstance(found, dict):
        return found, []
    if isinstance(message := found or top.get("message") or top.get("detail"), str):
        return {"message": message, "type": top.get("type", ""), "code": top.get("code", "")}, []
    return {}, []


def _without_markup(text: str) -> str:
    if not text.lstrip().startswith("<"):
        return text.strip()
    title = re.search(r"<title>([^<]+)", text, re.IGNORECASE)
    return (title[1] if title else re.sub(r"<[^<>]*>", " ", text)).strip()


def _own_status(error: dict[str, Any], said: str) -> int:
    if re.fullmatch(r"[45][0-9][0-9]", code := str(error.get("code"))):
        return int(code)
    if "insufficient_quota" in said:
        return 429
    return next((status for kind, status in _STATUS_OF_KIND.items() if kind in said), 502)


def _cloudflare_reaction(refusal: _Refusal) -> Reaction | None:
    for reaction, codes in _CLOUDFLARE_CODES.items():
        if any(code in codes for code in refusal.cloudflare_codes):
            return reaction
    return None


def _spent_quota(refusal: _Refusal, headers: Headers, wait_s: float | None, now: float) -> Fault | None:
    status, said, body = refusal.status, refusal.said, refusal.body
    metadata = mapping(refusal.error.get("metadata"))
    if (
        any(code in _CLOUDFLARE_DAY_SPENT for code in refusal.cloudflare_codes)
        or "daily free allocation" in said
        or "free-models-per-day" in said
    ):
        return Fault("quota", "", until_midnight_s("UTC", now))
    if "enforced_spend_limit_reached" in body:
        return Fault("quota", "", until_next_month_s(now))
    if status < 500 and _NO_MONEY.search(said):
        return Fault("quota", "")
    if status == 402:
        # OpenRouter holds credit back for calls in flight; that passes as they end.
        from_openrouter = refusal.error.get("code") == 402
        if "openrouter_in_flight_budget" in body or (from_openrouter and b"retry-after" in headers):
            return Fault("throttled", "", wait_s)
        return Fault("quota", "")
    if status == 403 and ("resets_at" in metadata or re.search(r"budget|key limit exceeded", said)):
        return Fault("quota", "", seconds_until(metadata.get("resets_at"), now))
    if status == 429 and _reaction(refusal) == "throttled":
        if re.search(r'"quotaid": ?"[^"]*perday', body):
            # Gemini's retryDelay is seconds even for a daily limit.
            return Fault("quota", "", until_midnight_s(GEMINI.day_zone, now), model_only=True)
        if re.search(r"\([rt]pd\)|(?:requests|tokens) per day", said):
            return Fault("quota", "", wait_s, model_only=True)
    return None


def _reaction(refusal: _Refusal) -> Reaction:
    status, said = refusal.status, refusal.said
    if status == 429:
        if re.search(r"limit: 0(?![\d.]?\d)", said):
            return "bad_model"
        return "bad_prompt" if "request too large" in said else "throttled"
    if _KEY_INCOMPLETE.search(said):
        return "bad_key"
    if status >= 500:
        return "bad_prompt" if _OVERFLOW_AS_A_5XX.search(said) else "retry"
    if status == 401 or _BAD_KEY.search(said):
        return "bad_key"
    if status in (404, 405, 410) or _BAD_MODEL.search(said):
        return "bad_model"
    if status == 403:
        if _failure_of_this_prompt(refusal):
            return "bad_prompt"
        if refusal.error and _MODEL_FORBIDDEN.search(said):
            return "bad_model"
        # A web page comes from a firewall on the way, which knows nothing of the key.
        return "retry" if refusal.body.lstrip().startswith("<") else "bad_key"
    return "retry" if status in (407, 408, 409, 421, 425, 498, 499) else "bad_prompt"


def _failure_of_this_prompt(refusal: _Refusal) -> Failure | None:
    is_too_large = refusal.status == 413 or any(code in _CLOUDFLARE_TOO_LARGE for code in refusal.cloudflare_codes)
    if is_too_large or _OVERFLOW.search(refusal.said):
        return "overflow"
    if "reasons" in mapping(refusal.error.get("metadata")) or (refusal.error and _MODERATED.search(refusal.said)):
        return "filtered"
    return None
