"""Users' prompt templates: Jinja in its sandbox, with limits on the work and the text that one prompt may take."""

import functools
import traceback
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, cast

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from orchestrator.errors import InputError, suggestion

MAX_TEMPLATE_CHARS = 100_000
MAX_PROMPT_CHARS = 2_000_000
MAX_STEPS = 100_000  # loop turns and calls, for one prompt
_MAX_INTEGER_BITS = 4096
_TOO_LONG = f"it makes more than {MAX_PROMPT_CHARS:,} characters for one prompt"

_steps_left: ContextVar[int] = ContextVar("steps_left", default=MAX_STEPS)


def _take_step() -> None:
    if (left := _steps_left.get()) <= 0:
        raise TemplateError(f"it takes more than {MAX_STEPS:,} loop turns and calls for one prompt")
    _steps_left.set(left - 1)


def _check_size(size: int) -> None:
    if size > MAX_PROMPT_CHARS:
        raise TemplateError(_TOO_LONG)


def _check_widths(arguments: Iterable[Any]) -> None:
    for argument in arguments:
        if isinstance(argument, int):
            _check_size(argument)


# These two take the context only so that Jinja does not run them while it compiles.
@pass_context
def _counted(_: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _take_step()
        yield item


@pass_context
def _bounded(_: Context, value: Any) -> Any:
    if isinstance(value, str | list | tuple):
        _check_size(len(value))
    return value


def _with_checked_widths(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        _check_widths((*args, *kwargs.values()))
        return function(*args, **kwargs)

    return checked


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        # A prompt is part of a job's identity, so it must come out the same each time.
        del self.filters["random"], self.globals["lipsum"]
        self.filters.update(_counted=_counted, _bounded=_bounded)
        for name in ("center", "indent", "batch", "slice"):
            self.filters[name] = _with_checked_widths(self.filters[name])

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        _take_step()
        _check_widths(args)
        return _bounded(context, super().call(context, function, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length() * right if operator == "**" else left.bit_length() + right.bit_length()
            if bits > _MAX_INTEGER_BITS:
                raise TemplateError("it computes too large a number")
        for items, times in ((left, right), (right, left)):
            if isinstance(items, str | list | tuple) and isinstance(times, int):
                _check_size(len(items) * times)
        return super().call_binop(context, operator, left, right)


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class PromptTemplate:
    def __init__(self, source: str, name: str, variables: Collection[str]) -> None:
        if len(source) > MAX_TEMPLATE_CHARS:
            raise InputError(f"A template may have at most {MAX_TEMPLATE_CHARS:,} characters.", name)
        self.name, self.source = name, source
        sandbox = _Sandbox()
        try:
            tree = sandbox.parse(source)
            for other in tree.find_all((nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)):
                raise TemplateSyntaxError("it cannot load other files; paste their text in", other.lineno)
            for loop in list(tree.find_all(nodes.For)):
                loop.iter = _through("_counted", loop.iter)
            for assignment in list(tree.find_all(nodes.Assign)):
                assignment.node = _through("_bounded", assignment.node)
            tree.set_environment(sandbox)
            self.used = frozenset(meta.find_undeclared_variables(tree))
            self._refuse_unknown(tree, variables)
            code = sandbox.compile(tree, filename=name)
        except TemplateSyntaxError as error:
            raise InputError(f"The template is not valid: {error.message}", f"{name}:{error.lineno}") from None
        except (RecursionError, SyntaxError):
            raise InputError("The template is nested too deeply. Simplify it.", name) from None
        # Jinja copies the globals for every prompt, which is several times slower from its usual ChainMap.
        self._template = sandbox.template_class.from_code(sandbox, code, dict(sandbox.globals))

    def _refuse_unknown(self, tree: nodes.Template, variables: Collection[str]) -> None:
        """Refuse an unknown variable, even in a rare branch: an enqueue must not fail half-way."""
        names = list(tree.find_all(nodes.Name))
        unknown = self.used.difference(variables, (node.name for node in names if node.ctx != "load"))
        for node in names:
            if node.name in unknown:
                raise InputError(
                    f"There is no variable '{node.name}'.{suggestion(node.name, variables)} "
                    f"A template can use: {', '.join(variables)}.",
                    f"{self.name}:{node.lineno}",
                )

    def render(self, values: Mapping[str, Any]) -> str:
        _steps_left.set(MAX_STEPS)
        pieces, size = [], 0
        try:
            stream = cast("Generator[str]", self._template.generate(values))
            for piece in stream:
                size += len(piece)
                if size > MAX_PROMPT_CHARS:
                    # Raised inside the template, the error gets the line that it had reached.
                    stream.throw(TemplateError(_TOO_LONG))
                pieces.append(piece)
        except Exception as error:  # a user's expression can raise anything
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self.name]
            where = f"{self.name}:{lines[-1]}" if lines else self.name
            raise InputError(f"The template failed: {error}", where) from None
        if not (text := "".join(pieces).strip()):
            raise InputError("The template made an empty prompt. Check its conditions.", self.name)
        if "\0" in text:
            raise InputError("The template made a NUL character, which cannot be stored. Remove it.", self.name)
        return text
