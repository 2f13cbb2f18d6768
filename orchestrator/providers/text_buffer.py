"""Text that arrives a piece at a time."""

_LOOSE_PIECES = 64  # as an object of its own, a token takes ten times the room of its text


class TextBuffer:
    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._pieces: list[str] = []

    def add(self, piece: object) -> int:
        """Append a piece, and return its length. Anything but a string is ignored."""
        if not piece or not isinstance(piece, str):
            return 0
        self._pieces.append(piece)
        if len(self._pieces) >= _LOOSE_PIECES:
            self._blocks.append("".join(self._pieces))
            self._pieces.clear()
        return len(piece)

    def joined(self) -> str:
        text = "".join(self._blocks + self._pieces)
        if text.isascii():
            return text
        # JSON writes an emoji as two escapes, and a server may send them in different events.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
