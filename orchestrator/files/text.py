"""Text files, decoded as people and their programs save them."""

import codecs
import re
import stat
import unicodedata
from pathlib import Path

from orchestrator.errors import InputError, suggestion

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
    return unify_line_ends(decode(read_bytes(path, max_bytes=max_bytes), str(path)))


def read_bytes(path: Path, *, max_bytes: int | None = None) -> bytes:
    try:
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
            raise InputError(f"This is a {'folder' if stat.S_ISDIR(mode) else 'device'}. Name a file.", str(path))
        with path.open("rb") as file:
            content = file.read(-1 if max_bytes is None else max_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"There is no such file.{suggestion(path.name, neighbours(path))}", str(path)) from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.", str(path)) from None
    except ValueError:
        raise InputError(f"{str(path)!r} cannot be the name of a file.") from None
    if max_bytes is not None and len(content) > max_bytes:
        raise InputError(f"The file is over the limit of {max_bytes:,} bytes for its kind.", str(path))
    return content


def neighbours(path: Path) -> list[str]:
    """The names in the folder where `path` would be."""
    try:
        return sorted(entry.name for entry in path.parent.iterdir())
    except (OSError, ValueError):
        return []


def decode(content: bytes, name: str) -> str:
    """Text with its line ends as saved and no byte-order mark."""
    for start, kind in _BINARY_STARTS.items():
        if content.startswith(start):
            raise InputError(f"This is {kind}, where text was expected. {_SAVE_AS_UTF8}", name)
    encoding = _evident_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        where = f"{name}:{content[: error.start].count(10) + 1}"
        # Windows-1252 decodes nearly anything, so it would garble every sound letter of a damaged UTF-8 file.
        if encoding or _UTF8_LETTER.search(content):
            kind = (encoding or "utf-8").upper()
            raise InputError(f"The file is {kind}, but this line is not. {_SAVE_AS_UTF8}", where) from None
        try:
            text = content.decode("cp1252")
        except UnicodeDecodeError:
            raise InputError(f"The text is not UTF-8, UTF-16 or Windows-1252. {_SAVE_AS_UTF8}", where) from None
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"This line holds a NUL character, which text never does. {_SAVE_AS_UTF8}", f"{name}:{line}")
    # A final Ctrl-Z is how DOS tools, `copy` among them, end a file.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def tidy(text: str) -> str:
    """One value, trimmed. ValueError for what an escape in JSON or YAML can spell but no database can hold."""
    if odd := _UNSTORABLE.search(text):
        raise ValueError(f"This holds U+{ord(odd[0]):04X}, which is not a character of text. Remove it.")
    # macOS can store an accent apart from its letter, and the two spellings would not match.
    return unicodedata.normalize("NFC", unify_line_ends(text)).strip()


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
