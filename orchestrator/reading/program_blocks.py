"""Makes one program of code that was written as for a notebook: in several blocks, or ending in a bare value."""

import ast
import builtins
import re
import threading
import warnings

_RESULT_NAMES = frozenset({"answer", "ans"})
_ALWAYS_DEFINED = frozenset({*dir(builtins), "math"})
_CONVERSIONS = frozenset({"int", "float", "round", "str", "sum", "len", "max", "min", "abs"})
_HAS_ITS_RESULT = re.compile(r"^(?:answer|ans)\b.{0,40}=|\bprint\(|\bdef solution\(|\bglobal ", re.MULTILINE)
_WARNINGS_LOCK = threading.Lock()  # the filters belong to the whole process


def parsed(code: str) -> ast.Module | int:
    """The tree, or the number of the first line that is not Python."""
    try:
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        return error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        return 1


def with_earlier_blocks(program: str, earlier: list[str]) -> str:
    """The program, after as many earlier blocks as it needs to have every name that it uses.

    A program that stands alone gets none, since they are then drafts of it.
    """
    tree = parsed(program) if earlier else 1
    if isinstance(tree, int):
        return program
    missing = _needed_names(tree)
    blocks = [program]
    for block in reversed(earlier):
        if not missing:
            break
        tree = parsed(block)
        if isinstance(tree, int):
            continue
        needed = _needed_names(tree)
        # A block that only uses a missing name may change what it holds, as `rows.append(7)` does.
        if missing & (_bound_names(tree) | needed):
            blocks.append(block)
            missing = (missing - _bound_names(tree)) | needed
    return "\n".join(reversed(blocks))


def with_last_value_kept(program: str) -> str:
    """The program with a last line such as `total` or `solve()` as its answer, if it gives none otherwise."""
    if _HAS_ITS_RESULT.search(program):
        return program
    tree = parsed(program)
    if isinstance(tree, int) or not tree.body:
        return program
    last = tree.body[-1]
    if not isinstance(last, ast.Expr) or last.col_offset or _RESULT_NAMES & _module_names(tree):
        return program
    if isinstance(last.value, ast.Call):
        called = last.value.func
        if isinstance(called, ast.Name) and called.id not in _bound_names(tree) | _CONVERSIONS:
            return program
    elif isinstance(last.value, ast.Constant):
        return program
    lines = program.split("\n")
    if last.lineno <= len(lines):
        lines[last.lineno - 1] = f"answer = {lines[last.lineno - 1]}"
    return "\n".join(lines)


def _module_names(tree: ast.Module) -> set[str]:
    outside_functions = [each for each in tree.body if not isinstance(each, ast.FunctionDef | ast.ClassDef)]
    return {name for statement in outside_functions for name in _bound_names(statement)}


def _bound_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
    return names


def _used_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def _needed_names(tree: ast.Module) -> set[str]:
    """The names that the code never binds, and those that it updates before it binds them."""
    needed = _used_names(tree) - _bound_names(tree)
    bound: set[str] = set()
    for statement in tree.body:
        if isinstance(statement, ast.AugAssign):
            needed |= _bound_names(statement.target) - bound
        elif isinstance(statement, ast.Assign):
            needed |= _used_names(statement.value) - _bound_names(statement.value) - bound
        bound |= _bound_names(statement)
    return needed - _ALWAYS_DEFINED
