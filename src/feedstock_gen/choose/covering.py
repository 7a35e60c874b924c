"""Finds the fewest sets that cover a whole."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import count
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item", bound=Hashable)


def smallest_covers(sets: Mapping[Key, Collection[Item]]) -> list[frozenset[Key]]:
    """Lists every smallest choice of keys whose sets have, between them, the items of all.

    For `{"a": {1, 2}, "b": {2, 3}, "c": {3}}` those are a with b, and a with c.
    """
    holders: dict[Item, list[Key]] = {}
    for key, items in sets.items():
        for item in items:
            holders.setdefault(item, []).append(key)

    def covers(left: list[Item], most: int) -> Iterator[frozenset[Key]]:
        if not left:
            yield frozenset()
        for key in holders[left[0]] if left and most else ():
            rest = [item for item in left if item not in sets[key]]
            yield from (others | {key} for others in covers(rest, most - 1))

    # The item with the fewest holders comes first, which keeps the search narrow.
    whole = sorted(holders, key=lambda item: len(holders[item]))
    return next(filter(None, (list(dict.fromkeys(covers(whole, most))) for most in count())))
