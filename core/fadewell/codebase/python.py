"""Python's modules, classes and functions, from its own parser."""

import ast
import warnings
from collections.abc import Iterator

from fadewell.codebase.symbols import Symbol

_Function = ast.FunctionDef | ast.AsyncFunctionDef

_LONGEST_PARAMETERS = 150


def python_symbols(text: str) -> list[Symbol] | None:
    """None if the file does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # They are the project's, not ours.
            module = ast.parse(text)
        return [Symbol("file", "", 1, about=ast.get_docstring(module) or ""), *_within(module, "")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _within(parent: ast.AST, prefix: str) -> Iterator[Symbol]:
    """Definitions under an `if` or a `try` count. Those inside a function are its own affair."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.ClassDef):
            bases = ", ".join(map(ast.unparse, node.bases))
            yield _symbol("class", prefix, node, f"({bases})" if bases else "")
            yield from _within(node, f"{prefix}{node.name}.")
        elif isinstance(node, _Function):
            if not _is_overload(node):
                yield _symbol("method" if prefix else "function", prefix, node, _signature(node))
        elif not isinstance(node, ast.expr):
            yield from _within(node, prefix)


def _symbol(sort: str, prefix: str, node: ast.ClassDef | _Function, signature: str) -> Symbol:
    return Symbol(sort, prefix + node.name, node.lineno, signature, ast.get_docstring(node) or "")


def _signature(node: _Function) -> str:
    """A long one is given by the names of its parameters alone."""
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    parameters = ast.unparse(node.args)
    if len(parameters) > _LONGEST_PARAMETERS:
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        for parameter in ast.iter_child_nodes(node.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        parameters = ast.unparse(node.args)
    return f"({parameters}){returns}"


def _is_overload(node: _Function) -> bool:
    return any(ast.unparse(mark).split(".")[-1] == "overload" for mark in node.decorator_list)
