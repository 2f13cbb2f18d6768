"""Text that arrives a piece at a time."""

import io


class TextBuffer:
    def __init__(self) -> None:
        self._text = io.StringIO(newline="")

    def add(self, piece: object) -> int:
        """Append a piece, and return its length. Anything but a string is ignored."""
        return self._text.write(piece) if isinstance(piece, str) else 0

    def joined(self) -> str:
        text = self._text.getvalue()
        if text.isascii():
            return text
        # JSON writes an emoji as two escapes, and a server may send them in different events.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
