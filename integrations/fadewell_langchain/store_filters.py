"""LangGraph's search filters, which here pass over what cannot be compared."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from fadewell import InvalidInputError

Test = Callable[[Any], bool]


def value_test(wanted: Mapping[str, Any] | None) -> Test:
    """A search filter as a function. A wrong operator is refused even if nothing is stored."""
    if not isinstance(wanted, Mapping | None):
        raise InvalidInputError(f"filter must be a dict, not {type(wanted).__name__}.")
    tests = {field: _test(inner) for field, inner in (wanted or {}).items()}
    return lambda value: (
        isinstance(value, dict) and all(test(value.get(field)) for field, test in tests.items())
    )


def _test(wanted: Any) -> Test:
    if isinstance(wanted, list | tuple):
        members = [_test(member) for member in wanted]
        return lambda value: (
            isinstance(value, list | tuple)
            and len(value) == len(members)
            and all(map(operator.call, members, value))
        )
    if not isinstance(wanted, Mapping):
        return _comparison("$eq", wanted)
    if not any(str(key).startswith("$") for key in wanted):
        return value_test(wanted)
    comparisons = [_comparison(name, operand) for name, operand in wanted.items()]
    return lambda value: all(test(value) for test in comparisons)


def _in_order(compare: Callable[[Any, Any], bool], value: Any, operand: Any) -> bool:
    """What cannot be compared, such as a missing field, does not match."""
    try:
        return compare(_as_number(value), _as_number(operand))
    except (TypeError, ArithmeticError):
        return False


def _as_number(value: Any) -> Any:
    """LangGraph's own stores order "10" after "9"."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": partial(_in_order, operator.gt),
    "$gte": partial(_in_order, operator.ge),
    "$lt": partial(_in_order, operator.lt),
    "$lte": partial(_in_order, operator.le),
}


def _comparison(name: str, operand: Any) -> Test:
    if name not in _OPERATORS:
        raise InvalidInputError(f"Cannot filter with {name!r}. Use {', '.join(_OPERATORS)}.")
    return lambda value: _OPERATORS[name](value, operand)
