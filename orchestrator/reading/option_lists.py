"""Options with their letters or numbers, as a file or a question lists them."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from string import ascii_uppercase

from orchestrator.model.question_rows import Choices

MAX_CHOICES = len(ascii_uppercase)

# "(A) ", "A) ", "a ) ", "A. ", "A: " and "[A] ", and the same with a number. "1.5" has none.
_KEY = r"(?:[(\[]([A-Za-z]|[0-9]{1,2})[)\]][.:]?|([A-Za-z]|[0-9]{1,2})(?: ?\)|[.:](?=\s)))"
_KEYED = re.compile(rf"{_KEY}\s*(.*)", re.DOTALL)
_KEY_IN_TEXT = re.compile(rf"(?:^|(?<=\s)){_KEY}")
_SECOND_KEY = re.compile(r"[Bb2] ?[)\].:]")  # every list has one, and most questions have none
_DOUBLED_KEY = re.compile(r"\b([a-e] \) )\1")  # as in MathQA
_BAR_BEFORE_KEY = re.compile(rf"[|;](?=\s*{_KEY})")
_BARE_KEY = re.compile(r"(?:(?:option|choice|answer)[ _]?)?[(\[]?([a-z]|[0-9]{1,2})(?:\.0)?[)\].:]?", re.IGNORECASE)
_ASKS_TO_CHOOSE = re.compile(r"(?:options?|choices?|choose|select|pick|answers?)\b[^\n]{0,80}\s*$", re.IGNORECASE)
_TASK_VERB = (
    r"(?:find|compute|calculate|evaluate|simplify|solve|determine|estimate|show|prove|explain|describe|state|give|"
    r"write|name|list|express|sketch|draw|convert|factori[sz]e|expand|verify|hence)"
)
_IS_A_TASK = re.compile(rf"(?:^|[.,] ){_TASK_VERB}\b|\?|^(?:what|how|why|who|when|where|which)\b", re.IGNORECASE)
_LEADS_INTO_PARTS = re.compile(rf"\b{_TASK_VERB}(?: (?:both|each)(?: of)?)?(?: the following)?[:.]?\s*$", re.IGNORECASE)
_ASKS_ALREADY = re.compile(r"\?|\b(?:which|options?|choices?|choose|select|pick)\b", re.IGNORECASE)
_OPEN_BRACKET = re.compile(r"\((?:[^()\]\n]|\([^()\n]*\))*\Z")
_JOINING_WORDS = ("", "and", "or", "nor", "&", "+")
_SEARCHED_CHARACTERS = 20_000  # at a question's end


def bare_key(label: str) -> str | None:
    """B for "B", "(b)" or "Option B", and 2 for "2." or "2.0"."""
    match = _BARE_KEY.fullmatch(label)
    return match[1].upper() if match else None


def split_key(option: str) -> tuple[str, str] | None:
    match = _KEYED.fullmatch(option)
    return ((match[1] or match[2]).upper(), match[3].strip()) if match else None


def from_items(items: Sequence[str]) -> Choices:
    """A list's options. Their letters come off only as a whole run, or in brackets: "A. Smith" may be a name."""
    split = [pair for pair in map(split_key, items) if pair and pair[1]]
    keys = tuple(key for key, _ in split)
    is_a_run = set(keys) in map(set, _runs(len(items)))
    has_a_gap = len(set(keys)) == len(items) and all(")" in item[:3] for item in items) and "".join(keys).isalpha()
    if len(split) == len(items) and (is_a_run or has_a_gap):
        # AQuA has "A)A)$60".
        return Choices(tuple(text.removeprefix(f"{key})").strip() or text for key, text in split), keys)
    return Choices(tuple(items))


def in_order_of_keys(choices: Choices) -> Choices:
    """The options in the order of their keys, since "both A and B" needs the others to keep their letters."""
    for run in _runs(len(choices.texts)):
        if set(run) == set(choices.keys):
            return Choices(tuple(choices.texts[choices.keys.index(key)] for key in run), tuple(run))
    return choices


def from_text(text: str) -> Choices | None:
    """The options in a cell such as "a ) 38 , b ) 27"."""
    if len(text) > _SEARCHED_CHARACTERS:
        return None
    text = _BAR_BEFORE_KEY.sub(" ", _DOUBLED_KEY.sub(r"\1", text))
    for marks in _candidate_marks(text):
        run = _run_from(marks, 0)
        if len(run) > 1 and not text[: run[0].start()].strip():
            return _choices_of(text, run)
    return None


def inside_question(question: str) -> Choices | None:
    """A question's last list of options.

    Problems number their facts too, so a numbered list counts only after words that ask for a choice.
    """
    ending = question[-_SEARCHED_CHARACTERS:]
    for marks in _candidate_marks(ending):
        runs = [_run_from(marks, first) for first in range(len(marks))]
        runs = [run for run in runs if len(run) > 1]
        for index in reversed(range(len(runs))):
            run = runs[index]
            previous = runs[index - 1] if index else []
            start, choices = run[0].start(), _choices_of(ending, run)
            # An option may name others, or number its own parts: "(C) Both (A) and (B)", "(A) (1) only".
            is_inside = previous and previous[-1].start() > start and previous[0][0] != run[0][0]
            if is_inside or (previous and choices.texts[0] in _JOINING_WORDS):
                continue
            if choices.keys[0].isdigit() and not _ASKS_TO_CHOOSE.search(ending, max(start - 200, 0), start):
                follows_capital_keys = previous and previous[0][0][:2].strip("([").isupper()
                if follows_capital_keys:
                    continue
                return None
            return None if _are_parts(ending[:start], choices.texts) else choices
    return None


def _are_parts(stem: str, texts: Sequence[str]) -> bool:
    """Whether the items are parts of one question, and no options: "(a) Find x. (b) Why?", "Find (a) x (b) y"."""
    if texts[-2].endswith(" and"):
        return True
    if _ASKS_ALREADY.search(stem[-300:]):
        return False
    if _LEADS_INTO_PARTS.search(stem[-60:]):
        return True
    tasks = sum(bool(_IS_A_TASK.search(text)) for text in texts)
    return 2 * tasks > len(texts)


def _runs(count: int) -> list[list[str]]:
    numbers = [str(number) for number in range(count + 1)]
    return [list(ascii_uppercase[:count]), numbers[1:], numbers[:-1]]


def _candidate_marks(text: str) -> list[list[re.Match[str]]]:
    """The keys that start lines, and then all of them."""
    if not _SECOND_KEY.search(text):
        return []
    marks = list(filterfalse(_closes_a_bracket, _KEY_IN_TEXT.finditer(text)))
    on_own_lines = list(filter(_starts_a_line, marks))
    return list(filter(None, (on_own_lines, marks)))


def _starts_a_line(mark: re.Match[str]) -> bool:
    """An indent or a bullet may come before it."""
    before = mark.string[max(mark.start() - 8, 0) : mark.start()].rstrip(" \t*-")
    return not before or before[-1].isspace()


def _closes_a_bracket(mark: re.Match[str]) -> bool:
    """Whether a seeming key only closes a bracket, as "1)" does in "7 (x - 1)"."""
    has_no_opener = mark[0].endswith(")") and mark[2]
    if not has_no_opener:
        return False
    return bool(_OPEN_BRACKET.search(mark.string, max(mark.start() - 80, 0), mark.start()))


def _run_from(marks: Sequence[re.Match[str]], first: int) -> list[re.Match[str]]:
    """The marks from `first` on that count up in its own style."""
    opening = marks[first]
    key = opening[1] or opening[2]
    if key not in ("A", "a", "1"):
        return []
    run, later = [opening], marks[first + 1 : first + 4 * MAX_CHOICES]
    written = {mark[0] for mark in later}

    def mark_at(place: int) -> str:
        return opening[0].replace(key, str(place + 1) if key == "1" else chr(ord(key) + place))

    place = 1
    for mark in later:
        skips_a_letter = key != "1" and place > 1 and mark_at(place) not in written and mark[0] == mark_at(place + 1)
        if mark[0] == mark_at(place) or skips_a_letter:
            run.append(mark)
            place += 1 + skips_a_letter
    return run


def _choices_of(text: str, run: Sequence[re.Match[str]]) -> Choices:
    ends = [mark.start() for mark in run[1:]]
    texts = [text[mark.end() : end] for mark, end in zip(run, ends, strict=False)]
    # An instruction may follow the last option, on a line of its own.
    texts.append(text[run[-1].end() :].lstrip().partition("\n")[0])
    keys = tuple((mark[1] or mark[2]).upper() for mark in run)
    return Choices(tuple(" ".join(each.split()).removesuffix(" -").rstrip(" ,;") for each in texts), keys)
