"""Labels that are worked solutions or sentences. No reply matches one: its final answer is taken, or it is refused."""

import re

from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.model.question_rows import QuestionRow
from orchestrator.reading import phrases

_ENDING_CHARACTERS = 1000
_ANNOUNCEMENT_CHARACTERS = 150
_ONE_LINE = re.compile(r" ?\S[^\n]*")
_BOX = re.compile(r"\\(?:boxed|fbox)(?:\s*\{| (?P<bare>[^\s${]+))")
_BRACE = re.compile(r"\\.|[{}]")  # an escaped one is matched with its backslash, and so is not counted
_ANNOUNCED = re.compile(
    r"(?:<answer>\s*(?P<tagged>[^<]+?)\s*</answer>|"
    r"(?:^|[.!\n]\s*|, )(?:(?:so|therefore|thus|hence),? )?(?:the )?(?:final |correct )?answer(?: is:? |: ?)"
    r"(?P<stated>(?:(?!\. )[^\n]){1,80}?)\.?)\Z",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_SENTENCE_BREAK = re.compile(r"(?:[a-z]{3}|[\d)$}])[.!?]\s+[A-Z]|[.:]\n")
_A_SENTENCE = re.compile(r"[A-Z0-9$][^\n]* [a-z]+ .*[.!]", re.DOTALL)
_STEP = re.compile(r"=[^=\n]+\n[^=]+=")
_SMALL_WORDS = frozenset(("an", "and", "the", "is", "are", "then"))
_WORDS_IN_TWO_SENTENCES = 8
_WORDS_IN_A_PARAGRAPH = 25
_WORDS_IN_A_SENTENCE = 4


def final_answer(label: str) -> str:
    """What follows GSM8K's ####, a closing "The answer is", or the last box. Else the label itself."""
    ending = label[-_ENDING_CHARACTERS:]
    working, hashes, last_line = ending.rpartition("####")
    if hashes and not working[-1:].strip() and _ONE_LINE.fullmatch(last_line):
        return last_line.strip()
    boxed = _last_box(label) if "box" in label else None
    if boxed:
        return boxed
    announced = _ANNOUNCED.search(ending[-_ANNOUNCEMENT_CHARACTERS:]) if "answer" in ending.lower() else None
    return announced[announced.lastgroup or 0].strip() if announced else label


def _last_box(solution: str) -> str | None:
    boxes = list(_BOX.finditer(solution))
    if not boxes:
        return None
    box = boxes[-1]
    if box["bare"]:
        return box["bare"].rstrip(".,")
    depth = 1
    for brace in _BRACE.finditer(solution, box.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return solution[box.end() : brace.start()].strip()
    return None


def is_a_worked_solution(label: str) -> bool:
    if " " not in label:
        return False
    words = len(_WORD.findall(label[:_ENDING_CHARACTERS]))
    if words >= _WORDS_IN_TWO_SENTENCES and _SENTENCE_BREAK.search(label):
        return True
    if words and _STEP.search(label[:_ENDING_CHARACTERS]):
        return True
    return words >= _WORDS_IN_A_PARAGRAPH and "." in label


def is_a_sentence(label: str) -> bool:
    words = label.split(maxsplit=_WORDS_IN_A_SENTENCE)
    return len(words) >= _WORDS_IN_A_SENTENCE and bool(_A_SENTENCE.fullmatch(label))


class LabelCheck:
    """Refuses labels that no reply could match. It is given each row whose label is free text."""

    def __init__(self, column: str, other_columns: list[str], *, is_a_last_resort: bool) -> None:
        """A column such as `solution` or `output` is a last resort, and is trusted less than `answer`."""
        self._column = column
        self._is_a_last_resort = is_a_last_resort
        self._sentences = 0
        self._first_sentence: QuestionRow | None = None
        self._advice = "End it with `#### ANSWER` or \\boxed{ANSWER}, or put the answer alone in a column `answer`."
        if other_columns:
            self._advice = (
                f"If '{other_columns[0]}' holds the answer alone, write `columns: {{answer: {other_columns[0]}}}`."
            )

    def add(self, entry: QuestionRow) -> None:
        labels = (entry.answer, *entry.others)
        if not all(is_a_worked_solution(each) or is_a_sentence(each) for each in labels) or _can_be_matched(entry):
            return
        if self._is_a_last_resort or all(map(is_a_worked_solution, labels)):
            raise self._refusal(entry, "a worked solution")
        self._sentences += 1
        self._first_sentence = self._first_sentence or entry

    def finish(self, rows: int) -> None:
        if self._first_sentence and self._sentences > max(1, rows / 2):
            raise self._refusal(self._first_sentence, f"a sentence, as {self._sentences:,} of {rows:,} are")

    def _refusal(self, entry: QuestionRow, what: str) -> InputError:
        expected = f"an answer that a reply could match, and not {what}"
        return row_values.cell_error(entry.row, self._column, expected, self._advice)


def _can_be_matched(entry: QuestionRow) -> bool:
    """Whether a reply could match a long label: one made of the problem's own words, or a list of roles."""
    if phrases.is_a_list_of_roles(entry.answer):
        return True
    shown = set(re.findall(r"\w+", f"{entry.story} {entry.question}".lower()))
    return set(re.findall(r"\w+", entry.answer.lower())) - _SMALL_WORDS <= shown
