"""Conversations that are trees, since every edit and regeneration starts a branch."""

from collections.abc import Callable, Mapping
from typing import Any

from fadewell.errors import InvalidInputError


def shown_branch(
    nodes: Mapping[str, Any], parent: str, current: str | None, time_of: Callable[[Any], Any]
) -> list[Any]:
    """The nodes that the user last saw, from the first on. `parent` is the key that links them.

    Where the export does not say which branch was `current`, it is the one that ends last.
    """
    if current not in nodes:
        parents = {node.get(parent) for node in nodes.values()}
        leaves = [key for key in reversed(list(nodes)) if key not in parents]
        current = max(leaves, key=lambda key: time_of(nodes[key]), default=None)
    branch = []
    while current is not None and current in nodes:
        branch.append(nodes[current])
        current = nodes[current].get(parent)
        if len(branch) > len(nodes):
            raise InvalidInputError("this conversation's tree of messages runs in a circle.")
    return branch[::-1]
