"""Text files, decoded as people and their programs save them."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.files.blocks import Blocks, memory_blocks, read_bytes

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_BINARY_STARTS = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\x1f\x8b": "compressed with gzip",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office document",
    b"%PDF-": "a PDF",
    b"PAR1\x15": "a Parquet file",
}
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\xbf]{2}")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_FENCE = re.compile(r"(\s*)```\w* *(?=\n)")
_SNIFF_BYTES = 4096
_SAVE_AS_UTF8 = "Save the file as UTF-8 text."


def read_text(path: Path, *, max_bytes: int | None = None) -> str:
    """The file's text, with every line end as a line feed."""
    blocks = memory_blocks(read_bytes(path, max_bytes=max_bytes))
    return "".join(text_pieces(blocks, encoding_of(blocks, str(path))))


def encoding_of(blocks: Blocks, name: str) -> str:
    """The encoding in which the whole file is sound text."""
    opening = next(blocks(), b"")
    for start, kind in _BINARY_STARTS.items():
        if opening.startswith(start):
            raise InputError(f"This is {kind}, where text was expected. {_SAVE_AS_UTF8}", name)
    evident = _evident_encoding(opening)
    encoding = evident or "utf-8"
    undecodable, nul = _faulty_lines(blocks, encoding)
    if undecodable:
        where = f"{name}:{undecodable}"
        # Windows-1252 decodes nearly anything, so it would garble every sound letter of a damaged UTF-8 file.
        if evident or _has_utf8_letter(blocks):
            raise InputError(f"The file is {encoding.upper()}, but this line is not. {_SAVE_AS_UTF8}", where)
        encoding = "cp1252"
        undecodable, nul = _faulty_lines(blocks, encoding)
        if undecodable:
            raise InputError(f"The text is not UTF-8, UTF-16 or Windows-1252. {_SAVE_AS_UTF8}", where)
    if nul:
        raise InputError(f"This line holds a NUL character, which text never does. {_SAVE_AS_UTF8}", f"{name}:{nul}")
    return encoding


def text_pieces(blocks: Blocks, encoding: str) -> Iterator[str]:
    """The text in runs of whole lines, with every line end as a line feed and no byte-order mark."""
    pieces = _whole_lines(_unified(codecs.iterdecode(blocks(), encoding)))
    for piece in chain([next(pieces).lstrip("\ufeff")], pieces):
        # Only the last piece can end in Ctrl-Z, which is how DOS tools, `copy` among them, end a file.
        yield piece.removesuffix("\x1a")


def tidy(text: str) -> str:
    """One value, trimmed. ValueError for what an escape in JSON or YAML can spell but no database can hold."""
    if (not text.isascii() or "\0" in text) and (odd := _UNSTORABLE.search(text)):
        raise ValueError(f"This holds U+{ord(odd[0]):04X}, which is not a character of text. Remove it.")
    # macOS can store an accent apart from its letter, and the two spellings would not match.
    return unicodedata.normalize("NFC", unify_line_ends(text)).strip()


def opens_fence(text: str) -> bool:
    return _FENCE.match(text) is not None


def without_fence(text: str) -> str:
    """Text copied from a chat or a README, with its code fence blanked so that each line keeps its number."""
    opening = _FENCE.match(text)
    body = text[opening.end() :].rstrip() if opening else ""
    return opening[1] + body.removesuffix("```") if opening and body.endswith("\n```") else text


def unify_line_ends(text: str) -> str:
    return re.sub(r"\r\r?\n?", _line_feeds, text) if "\r" in text else text


def _line_feeds(match: re.Match[str]) -> str:
    # CR CR LF is one line end, converted twice. CR CR is two.
    return "\n\n" if match[0] == "\r\r" else "\n"


def _unified(texts: Iterator[str]) -> Iterator[str]:
    held = ""
    for more in texts:
        text = held + more
        # The last one or two CRs may be the start of a line end that the next text finishes.
        returns = len(text) - len(text.rstrip("\r"))
        held = "\r" * (returns and (returns % 2 or 2))
        yield unify_line_ends(text.removesuffix(held))
    yield unify_line_ends(held)


def _whole_lines(texts: Iterator[str]) -> Iterator[str]:
    started: list[str] = []
    for text in texts:
        if end := text.rfind("\n") + 1:
            yield "".join([*started, text[:end]])
            started.clear()
        started.append(text[end:])
    yield "".join(started)


def _faulty_lines(blocks: Blocks, encoding: str) -> tuple[int | None, int | None]:
    """The first line that cannot be decoded, and the first that holds a NUL."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line_of_bytes, line_of_text, nul = 1, 1, None
    for block in chain(blocks(), [b""]):
        line_of_bytes += block.count(b"\n")
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            return line_of_bytes - error.object.count(b"\n", error.start), nul
        if nul is None and (at := text.find("\0")) >= 0:
            nul = line_of_text + text.count("\n", 0, at)
        line_of_text += text.count("\n")
    return None, nul


def _has_utf8_letter(blocks: Blocks) -> bool:
    before = b""
    for block in blocks():
        if _UTF8_LETTER.search(before + block):
            return True
        before = block[-2:]
    return False


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte.
    start = content[:_SNIFF_BYTES]
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[0::2].count(0) > len(start) / 4:
        return "utf-16-be"
    return None
