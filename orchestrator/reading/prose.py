"""What every kind of answer shares: markup taken off, sentences, and the words that announce a conclusion."""

import re
import unicodedata

from orchestrator.reading import latex
from orchestrator.reading.json_answers import json_answer

# A conclusion stands at one end of a reply, so the middle of a very long one is not read.
HEAD_CHARS = 8_000
TAIL_CHARS = 24_000
BOX_OPEN, BOX_CLOSE = latex.BOX_OPEN, latex.BOX_CLOSE

MARKER = re.compile(
    r"\b(?:answer(?<!this answer)(?<!wrong answer)(?<!incorrect answer)(?<!whether the answer)"
    r"(?: to (?:the|this|your) (?:question|problem))?"
    r"(?: ?[:=]| -| (?:is|would be|should be|must be)\b:?)|"
    r"conclusion:)"
)
CORRECTION = re.compile(
    r"\b(?:wait|actually|correction|hold on|on second thought|scratch that|my mistake|i was wrong|i mean|reconsider)\b"
)
RETRACTION = re.compile(
    r"\b(?:(?:that|this)(?: answer)?(?: is|'s| was| can) "
    r"(?:wrong|incorrect|a mistake|not (?:be )?(?:right|correct|it))|"
    r"scratch that|i was wrong|i take (?:that|it) back|i made (?:a|an) (?:mistake|error))\b"
)
UNDETERMINED = re.compile(
    r"\b(?:not (?:\w+ ){0,3}?(?:determin|specif|stat|mention|giv|provid|know|tell|say|infer|establish|clear|enough|"
    r"sure|related|possible|sufficient)|no (?:\w+ ){0,2}?(?:information|relation|way|answer|route|solution)|"
    r"(?:unable|impossible) to|insufficient|undetermin|indetermin|unknown|unclear|unrelated|ambiguous|none of the|"
    r"(?:wrong|incorrect) answer (?:is|would))"
)
REFUSAL = re.compile(
    r"\bi(?: can not| will not|'m unable to| am unable to|'m not able to| am not able to| must decline to| refuse to) "
    r"(?:help|assist|comply|fulfil|engage|continue|answer (?:that|this)|do (?:that|this)|discuss)"
)

_ANSWER_TAG = re.compile(
    r"(?<!print\(.)<(?:final_)?answer>\s*+([^<]{0,4000}+)</(?:final_)?answer(?:>|\s{0,9}\Z)", re.IGNORECASE
)
# After "is" or a colon, "- 5" is no dash. Alone, it may be an item of a list, but a sign is never dropped.
_SPACED_DASH = re.compile(r"[-−–] (?=\$?[\d\\√π]|\.\d)")
_BEFORE_A_MINUS = re.compile(
    r"(?:\b(?:is|are|was|were|be|equals|gets?|gives?|becomes?|now|still|about|to|of|at|by) |"
    r"""[:=(\[{"≈]|answer>|(?<!\S)\$)[ *$]{0,4}\Z"""
)
_OPENS_THE_ANSWER = re.compile(r"(?:\A|(?i:answer)(?: is)?[:*]{0,5} ?\n)[\s*$]{0,6}\Z")
_LONE_ITEM = re.compile(r"\S{1,40}+[\s.*$]{0,9}\Z")
_TAG = re.compile(r"</?[a-zA-Z]{1,12}>")
_GSM_LINE = re.compile(r"#### ?(?=[-$]*+[\d,./]++ *+$)", re.MULTILINE)
_FENCE = re.compile(r"```\w{0,20}")
_DECORATION = re.compile(r"[*`\"\[\]{}~\x00-\x08]++|#(?<![A-Za-z]#)#*+")  # C# keeps its sign
_STAR_OPERATOR = re.compile(r"\*(?<=[\d)]\*)(\*?)(?=[\d(]|sqrt|pi\b)")
_BEFORE_AN_INDEX = re.compile(r"(?<![a-z]{2})(?<=[a-zA-Zα-ω])_(?=\d)")  # the 5 of x_5 is no number
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_FRACTION_CHARACTER = re.compile("(?<=[0-9])(?=[¼-¾⅐-⅞])")
_SPACES = re.compile(r"[^\S\n]{2,}+|[^\S\n ]")
_UNICODE = str.maketrans(
    {**dict.fromkeys("’‘ʼ´′", "'"), **dict.fromkeys("‐‑‒–−", "-"), **dict.fromkeys("“”„«»\u200b\ufeff\u00ad", "")}
    | {"—": " - ", "→": " -> ", "。": ". ", "•": "-", "⋅": " × ", "≧": "≥", "≦": "≤", "⩾": "≥", "⩽": "≤"}
)
_LONE_MARKER = re.compile(r"(?:^ ?((?:final )?answer) ?:?|\b(answer(?: is)?:|answer is)) ?\n\s*+(?:- )?", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bi\.e\.)(?<!\be\.g\.) |\n")
_BULLET = re.compile(r"(?m)^ ?(?:[->+]|\d{1,3}[.)]|\(?[a-z]\)) (?=\S)")
_LAST_COMPLETE = re.compile(rf"(?s).*(?:\n|[.!?] |(?<!\d)[.!?]$|{BOX_CLOSE})")


def ends_of(text: str) -> str:
    """The text, without its middle if it is very long."""
    if len(text) <= HEAD_CHARS + TAIL_CHARS:
        return text
    head, tail = text[:HEAD_CHARS], text[-TAIL_CHARS:]
    # Half a sentence can say the opposite of the whole.
    starts = _SENTENCE_END.search(tail)
    return f"{complete_sentences(head)}\n{tail[starts.end() :] if starts else tail}"


def plain(text: str) -> str:
    """The text without Markdown, LaTeX, JSON or typography. Its case and line ends stay."""
    return undecorated(unwrapped(text))


def unwrapped(text: str) -> str:
    """The text without LaTeX, JSON, tags or typography. Symbols that may be Markdown or may be the answer stay."""
    text = _SPACED_DASH.sub(_as_a_sign, text)
    if not text.isascii():
        text = _without_typography(text)
    if "{" in text:
        answer = json_answer(text)
        if answer is not None:
            text = f"Final answer: {_without_typography(answer)}\n"
    if "\\" in text or "^{" in text or "_{" in text:
        text = latex.as_plain_text(text)
    if "<" in text:
        text = _TAG.sub("", _ANSWER_TAG.sub(r"\nFinal answer: \1\n", text))
    if "####" in text:
        text = _GSM_LINE.sub("\nFinal answer: ", text)
    if "```" in text:
        text = _FENCE.sub("\n", text)
    return text


def _as_a_sign(dash: re.Match[str]) -> str:
    text, start = dash.string, dash.start()
    if _BEFORE_A_MINUS.search(text, max(start - 12, 0), start):
        return "-"
    is_alone = _LONE_ITEM.match(text, dash.end()) and _OPENS_THE_ANSWER.search(text, max(start - 24, 0), start)
    return "-" if is_alone else dash[0]


def undecorated(text: str) -> str:
    """The text without Markdown, quotes, square or curly brackets, and dollar signs."""
    if "*" in text:
        text = _STAR_OPERATOR.sub(lambda star: "^" if star[1] else " x ", text.replace(" * ", " x "))
    if "_" in text:
        text = _BEFORE_AN_INDEX.sub("", text)
    text = _DECORATION.sub("", text).replace("_", " ").replace("$", "").replace("×", "x")
    return _SPACES.sub(" ", text)


def _without_typography(text: str) -> str:
    # Normalising alone would turn 2¹⁰ into 210, and 1½ into 11/2.
    text = _FRACTION_CHARACTER.sub(" ", _SUPERSCRIPT.sub(r"^\g<0>", text))
    return unicodedata.normalize("NFKC", text.translate(_UNICODE)).replace("⁄", "/").replace("−", "-")


def lowered(text: str) -> str:
    """Lower case, with every negation spelled as the word "not"."""
    text = text.lower().replace("cannot", "can not")
    if "'t" not in text:
        return text
    return text.replace("can't", "can not").replace("won't", "will not").replace("n't", " not")


def sentences(text: str) -> list[str]:
    """The sentences of lowered text. A marker that ends its line is joined to what it announces."""
    if "\n" in text:
        text = _BULLET.sub("", _LONE_MARKER.sub(lambda match: f"{(match[1] or match[2]).rstrip(':')}: ", text))
    return list(filter(None, map(str.strip, _SENTENCE_END.split(text))))


def complete_sentences(text: str) -> str:
    """The text without a last sentence that was cut short: "mother" may be the start of "mother-in-law"."""
    match = _LAST_COMPLETE.match(text)
    return match[0] if match else ""


def announced(sentence: str) -> str | None:
    """What the sentence gives as the answer, in a box or after a marker."""
    if BOX_OPEN in sentence:
        boxed = sentence[sentence.index(BOX_OPEN) : sentence.rfind(BOX_CLOSE) + 1 or None]
        return boxed.replace(BOX_OPEN, "").replace(BOX_CLOSE, "").strip()
    parts = MARKER.split(sentence)
    return parts[-1].strip() if len(parts) > 1 else None
