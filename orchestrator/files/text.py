"""Text files, decoded as people and their programs save them."""

import codecs
import io
import logging
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.files.blocks import BLOCK_BYTES, Opener, blocks, memory_opener, opened

MAX_ROW_CHARACTERS = 1_000_000
MAX_WRITTEN_ROW = 12 * MAX_ROW_CHARACTERS  # JSON can take 12 characters to write one
ROW_TOO_LONG = f"This row is over the limit of {MAX_ROW_CHARACTERS:,} characters."
UTF8 = ("utf-8", "utf-8-sig")

_BLOCKS_IN_A_SAMPLE = 4
_LINE_OF_UTF8 = re.compile(rb"(?m)^(?:[ -~\t]*+(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf])[\x80-\xbf])++[ -~\t\r]*+$")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_FENCE = re.compile(r"(\s*)```\w* *(?=\n)")
_SAVE_AS_UTF8 = "Save the file as UTF-8 text."

# Bytes that cannot be decoded become a character that no text holds, so that their line can be named.
_UNDECODABLE = "\udc80"
codecs.register_error("infersweep.mark", lambda error: (_UNDECODABLE, error.end))

log = logging.getLogger(__name__)


def read_text(path: Path, *, max_bytes: int | None = None) -> str:
    """The file's text, with every line end as a line feed."""
    with opened(path) as file:
        content = file.read(-1 if max_bytes is None else max_bytes + 1)
    check_size(len(content), max_bytes, str(path))
    opener = memory_opener(content)
    encoding = encoding_of(opener, str(path))
    if encoding not in UTF8:
        log.warning("%s is read as %s. If that is wrong, save it as UTF-8.", path, encoding)
    return "".join(text_pieces(opener, encoding, str(path)))


def check_size(size: int, max_bytes: int | None, name: str) -> None:
    if max_bytes is not None and size > max_bytes:
        raise InputError(f"The file is over the limit of {max_bytes:,} bytes for this type of file. Shorten it.", name)


def encoding_of(opener: Opener, name: str) -> str:
    import chardet  # slow to import

    # A large file may have its first accent on its last line.
    sample = b"".join(islice((block for block in blocks(opener) if not block.isascii()), _BLOCKS_IN_A_SAMPLE))
    found = chardet.detect(
        sample or next(blocks(opener), b""), encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False
    )
    encoding = found["encoding"]
    if encoding is None:
        raise InputError(f"This is binary data ({found['mime_type']}), where text was expected. {_SAVE_AS_UTF8}", name)
    if encoding.startswith("cp125") and _LINE_OF_UTF8.search(sample):  # no one encoding reads such a file
        raise InputError(f"Some lines are UTF-8, and others are not. {_SAVE_AS_UTF8}", name)
    return "utf-8" if encoding == "ascii" else encoding


def text_pieces(opener: Opener, encoding: str, name: str, *, has_rows: bool = False) -> Iterator[str]:
    """The text in runs of whole lines, with every line end as a line feed and no byte-order mark."""
    faults = {
        _UNDECODABLE: f"The file is {encoding.upper()}, but this line is not.",
        "\0": "This line holds a NUL character, which text never does.",
    }
    line = 1
    with opener() as file, io.TextIOWrapper(file, encoding, errors="infersweep.mark", newline="") as stream:
        while piece := stream.read(BLOCK_BYTES):
            rest = stream.readline(MAX_WRITTEN_ROW if has_rows else -1)
            if has_rows and len(rest) == MAX_WRITTEN_ROW:
                # JSON may have all its rows on one line, but then there are quotes between their fields.
                if not (line == 1 and piece.lstrip("\ufeff \r\n").startswith(("[", "{")) and '"' in rest):
                    line += unify_line_ends(piece).count("\n")
                    raise InputError(ROW_TOO_LONG, f"{name}:{line}")
                rest += stream.readline()
            piece += rest
            if piece.endswith("\r"):  # perhaps the start of CR CR LF
                piece += stream.readline(MAX_WRITTEN_ROW)
            piece = unify_line_ends(piece)
            for character, fault in faults.items():
                if character in piece:
                    line += piece.count("\n", 0, piece.index(character))
                    raise InputError(f"{fault} {_SAVE_AS_UTF8}", f"{name}:{line}")
            if line == 1:
                piece = piece.lstrip("\ufeff")
            line += piece.count("\n")
            yield piece.removesuffix("\x1a")  # DOS tools, `copy` among them, end a file with Ctrl-Z


def tidy(text: str) -> str:
    """One value, trimmed. Raises ValueError for a character that JSON or YAML can spell but Postgres cannot store."""
    if text.isascii() and "\0" not in text and "\r" not in text:
        return text.strip()
    odd = _UNSTORABLE.search(text)
    if odd:
        raise ValueError(f"This holds U+{ord(odd[0]):04X}, which is not a character of text. Remove it.")
    # macOS can store an accent apart from its letter, and the two spellings would not match.
    return unicodedata.normalize("NFC", unify_line_ends(text)).strip()


def opens_fence(text: str) -> bool:
    return _FENCE.match(text) is not None


def without_fence(text: str) -> str:
    """Text copied from a chat or a README, with its code fence blanked so that each line keeps its number."""
    opening = _FENCE.match(text)
    if opening is None or not text.rstrip().endswith("\n```", opening.end()):
        return text
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```")


def unify_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    # CR CR LF is one line end that Windows converted twice.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
