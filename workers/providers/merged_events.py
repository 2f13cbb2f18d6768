"""Merges a run of events that differ only in their text into one, before any JSON is parsed.

A worker that is behind a stream gets many events in each chunk, so this saves most where it is most needed.
"""

import re

_STRING = rb"""(?:[^"\\\n]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"""
_ARE_STRINGS = re.compile(_STRING)
# The fields whose pieces the built-in dialects join.
_TEXT = re.compile(rb'"(?:content|reasoning_content|reasoning|text|thinking|delta|response)": ?"(?!")(%s)"' % _STRING)
_BLANK_LINE = b"\n\n"
# OpenAI pads and numbers each event. No dialect reads these fields.
_OWN_FIELDS = {
    b'"obfuscation"': re.compile(rb',"obfuscation":"[^"\\\n]*+"'),
    b'"sequence_number"': re.compile(rb',"sequence_number":\d++(?=[,}])'),
}


def merge_events(chunk: bytes) -> bytes:
    """Events of any other form stay apart."""
    for name, field in _OWN_FIELDS.items():
        if name in chunk:
            chunk = field.sub(b"", chunk)
    start = chunk.find(_BLANK_LINE, len(chunk) // 2) + len(_BLANK_LINE)
    end = chunk.find(_BLANK_LINE, start)
    if start < len(_BLANK_LINE) or end < 0:
        return chunk
    texts = list(_TEXT.finditer(chunk, start, end))
    if len(texts) != 1:
        return chunk
    between = chunk[texts[0].end(1) : end] + _BLANK_LINE + chunk[start : texts[0].start(1)]
    first, *middle = chunk.split(between)
    if len(middle) < 3:
        return chunk
    last = middle.pop()
    if not _ARE_STRINGS.fullmatch(b"\0".join(middle)):  # an event among them has other fields, or is broken
        return chunk
    return between.join((first, b"".join(middle), last))
