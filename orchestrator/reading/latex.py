"""Short LaTeX as plain text that means the same: \\frac{\\sqrt3}{2} is √3/2."""

import re
from fractions import Fraction

from orchestrator.reading.formulas import FUNCTIONS

BOX_OPEN, BOX_CLOSE = "⟦", "⟧"  # what remains of \boxed{}

_MAX_DEPTH = 4  # of commands within commands
_GREEK = (  # in the order of Unicode
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu"),
    *("xi", "omicron", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"),
)
_SYMBOLS = {
    **{name: chr(code) for code, name in enumerate(_GREEK, ord("α"))},
    **{name.capitalize(): chr(code).upper() for code, name in enumerate(_GREEK, ord("α"))},
    **{"varepsilon": "ε", "vartheta": "θ", "varphi": "φ", "partial": "∂", "cap": "∩", "neg": "¬"},
    **{name: f"{name} " for name in FUNCTIONS},
    **dict.fromkeys(("times", "cdot"), " × "),
    **dict.fromkeys(("le", "leq", "leqslant"), "≤"),
    **dict.fromkeys(("ge", "geq", "geqslant"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    **dict.fromkeys(("pm", "mp"), "±"),
    **dict.fromkeys(("to", "rightarrow", "Rightarrow", "implies"), " -> "),
    **dict.fromkeys(("left", "right", "displaystyle", "big", "Big", "rm", "bf"), ""),
    **dict.fromkeys(("quad", "qquad"), " "),
    **{"infty": "∞", "div": "÷", "lt": "<", "gt": ">", "approx": "≈", "circ": "°", "cup": "∪"},
    **{"langle": "<", "rangle": ">", "lbrace": r"\{", "rbrace": r"\}"},
}
_COMMAND = re.compile(r"\\([a-zA-Z]{2,12})(?![a-zA-Z])")
_BOX_OR_BRACE = re.compile(r"\\(?:boxed|fbox) ?\{|\\[{}]|[{}]")
_ARGUMENT = r" ?(\{[^{}]{1,200}+\}|[^\s{}\\])"
_TEXT = re.compile(r"\\(?:text\w{0,4}|math(?:rm|bf|it|sf|tt)|mbox|operatorname|boldsymbol) ?\{([^{}]{0,4000}+)\}")
_FRACTION = re.compile(rf"(\d ?)?\\[dtc]?frac{_ARGUMENT}{_ARGUMENT}")
_ROOT = re.compile(rf"\\sqrt(?:\[(\d)\])?{_ARGUMENT}")
_POWER = re.compile(r"\^(\{[^{}]{1,200}+\})")
_SUBSCRIPT = re.compile(r"_(\{[^{}]{1,200}+\})")
_REPEATING = re.compile(r"(?<!\d)(\d{0,9})\.(\d{0,9})\\(?:overline|bar)\{(\d{1,9})\}")
_ONE_TERM = re.compile(r"-?√?(?:[\d.,]+|[^\W\d])")
_PRODUCT = re.compile(r"-?[\w.,√]+")
_DELIMITER = re.compile(r"\\\\(?![a-zA-Z()\[\]{}])|\\[ ;:()\[\]]")
# Without its backslash, a symbol after a number would pass for a word, and so for a unit.
_BACKSLASH = re.compile(
    r"(\d ?)\\(?!end|begin|text|math|check|there|because|[lc]?dots|new|hline|hspace|tag|n[A-Z\W]|n$)(?=[a-zA-Z])|\\"
)


def as_plain_text(text: str) -> str:
    text = text.replace("\\,", "").replace("\\!", "").replace("{,}", ",")
    text = _COMMAND.sub(lambda command: _SYMBOLS.get(command[1], command[0]), text)
    text = _with_boxes_marked(text.replace("^{°}", "°").replace("^°", "°"))
    text = _REPEATING.sub(_repeating_decimal, text)
    for _ in range(_MAX_DEPTH):
        before = text
        text = _POWER.sub(lambda power: f"^{_grouped(power[1])}", _TEXT.sub(r"\1", text))
        text = _SUBSCRIPT.sub(lambda index: f"_{_grouped(index[1])}", text)
        text = _FRACTION.sub(_fraction, _ROOT.sub(_root, text))
        if text == before:
            break
    return _BACKSLASH.sub(lambda slash: slash[0] if slash[1] else "", _DELIMITER.sub(" ", text))


def _with_boxes_marked(text: str) -> str:
    if "box" not in text:
        return text
    pieces, done = [], 0
    opened: re.Match[str] | None = None
    depth = 0
    for token in _BOX_OR_BRACE.finditer(text):
        if "box" in token[0]:
            opened, depth = token, 1
        elif token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
            # A brace too many belongs to the answer, as in a sequence of brackets.
            if opened and depth <= 0 and not text.startswith(("}", " }"), token.end()):
                pieces += [text[done : opened.start()], BOX_OPEN, text[opened.end() : token.start()], BOX_CLOSE]
                opened, done = None, token.end()
    return "".join(pieces) + text[done:]


def _grouped(argument: str, bare: re.Pattern[str] = _ONE_TERM) -> str:
    """A command's argument in round brackets, unless it matches `bare`."""
    inside = argument.strip("{} ")
    return inside if bare.fullmatch(inside) else f"({inside})"


def _fraction(match: re.Match[str]) -> str:
    whole = f"{match[1].strip()} " if match[1] else ""
    return f"{whole}{_grouped(match[2], _PRODUCT)}/{_grouped(match[3])}"


def _root(match: re.Match[str]) -> str:
    if match[1]:
        return f"({_grouped(match[2])}^(1/{match[1]}))"
    return f"√{_grouped(match[2])}"


def _repeating_decimal(match: re.Match[str]) -> str:
    whole, fixed, repeated = match.groups()
    tail = Fraction(int(repeated), 10 ** len(repeated) - 1)
    return str(int(whole or 0) + (int(fixed or 0) + tail) / 10 ** len(fixed))
