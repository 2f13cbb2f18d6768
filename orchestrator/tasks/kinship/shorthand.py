"""Rewrites the shorthand that replies use for distant kin into the forms that `terms` reads."""

import re

from orchestrator.reading.numerals import NUMBER_WORDS

_NUMBER_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
NUMBER = rf"(?:\d{{1,6}}(?:st|nd|rd|th)?|(?:{_NUMBER_WORD})(?:[ -](?:and[ -])?(?:{_NUMBER_WORD})){{0,3}})"

_TIMES = r"(?: ?x|[ -]times?)"
_GREATS = r"'?great(?:-?'?-?s|-?'?(?: prefixes)?)"
_ELDER = r"(?:grand[ -]?)?(?:father|mother|parent|son|daughter|child|uncle|aunt|nephew|niece)"
# great^7-, (great-)^7, great (7 times), great (7x)
_RAISED = re.compile(
    rf"(?:\(great-?\)|\bgreat-?) ?(?:\^ ?\(?(\d{{1,6}})\)?|\(({NUMBER}){_TIMES}?\)|x ?(\d{{1,6}})|(\d{{1,6}})x?)"
    rf"[ -]{{0,2}}(?={_ELDER})"
)
# (7x) great-, (7 x great)-
_BRACKETED = re.compile(rf"\((\d{{1,6}}) ?x ?(?:\)[ -]?great|great\))[ -]?(?={_ELDER})")
# great-grandfather (7 greats), great-great-...-grandfather with 7 greats, grandfather (7x great), great-aunt (x7)
_COUNTED_AFTER = re.compile(
    rf"(?<![\w-])(?P<greats>(?:great[ -]{{0,2}}+|\.\.\.[ -]{{0,3}}+){{0,12}}+)(?P<term>{_ELDER}),? (?P<open>\()?"
    rf"(?:(?:with |that is,? |i\.e\.,? )?(?P<before>{NUMBER}){_TIMES}?[ -]{_GREATS}(?![ -]?(?:great|{_ELDER}))|"
    rf"(?:with )?{_GREATS} (?:repeated |x ?)(?P<after>{NUMBER}){_TIMES}?|"
    rf"(?<=\()(?:x ?(?P<bare>\d{{1,6}})|(?P<times>{NUMBER}){_TIMES})(?=\)))(?!\w)(?(open)(?: in (?:total|all))?\))"
)
# second cousin removed three times, cousin removed by two generations, cousin two generations removed
_REMOVED_AFTER = re.compile(
    rf"(?<=cousin)(?P<plural>s?),?[ -](?P<open>\()?(?:removed,?[ -](?:by[ -]|x ?)?(?P<after>{NUMBER})"
    rf"(?:{_TIMES}|[ -]generations?)?|(?P<before>{NUMBER})[ -]generations?[ -]removed)(?!\w)(?(open)\))"
)
_OPTIONAL_TIE = re.compile(r"\((step|half)-?\)-? ?(?=[a-z])(?!is\b|and\b|or\b|of\b|to\b|because\b|since\b)")
_TIE_BEFORE_A_COUNT = re.compile(rf"\b(step|half)[ -](?={NUMBER}{_TIMES}?[ -](?:cousin|great))({NUMBER}{_TIMES}?)[ -]")


def without_shorthand(text: str) -> str:
    """Plain lower-case `text`, with forms such as great^7- and "removed by two" spelled out."""
    if "great" in text:
        text = _RAISED.sub(lambda found: f"{next(filter(None, found.groups()))} times great-", text)
        text = _BRACKETED.sub(r"\1x-great-", text)
        text = _COUNTED_AFTER.sub(_counted_greats, text)
    if "removed" in text:
        text = _REMOVED_AFTER.sub(
            lambda found: f"{found['plural']} {found['after'] or found['before']} times removed", text
        )
    if "step" in text or "half" in text:
        text = _TIE_BEFORE_A_COUNT.sub(r"\2 \1-", _OPTIONAL_TIE.sub(r"\1-", text))
    return text


def _counted_greats(found: re.Match[str]) -> str:
    """A term whose greats are all spelt out keeps them: the count beside it may be of something else."""
    greats = found["greats"]
    is_spelt_out = greats.count("great") > 1 and "..." not in greats
    if is_spelt_out or not (greats or found["before"] or found["after"]):
        return found[0]
    count = found["before"] or found["after"] or found["bare"] or found["times"]
    return f"{count} times great-{found['term']}"
