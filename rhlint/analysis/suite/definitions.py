"""Which definitions do something else now. Telling takes a parse, so it waits for a question."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from rhlint.model.tests import Definition
from rhlint.multiset import in_surplus
from rhlint.place import SIDES, Side

_Sides = dict[Side, list[Definition]]


class DefinitionChanges:
    def __init__(self, old: Iterable[Definition], new: Iterable[Definition]) -> None:
        self._edited = in_surplus({"old": [*old], "new": [*new]}, lambda each: each.text)
        self._namesakes: dict[frozenset[str], _Sides] = defaultdict(lambda: {"old": [], "new": []})
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        for side in SIDES:
            for each in self._edited[side]:
                self._namesakes[each.names][side].append(each)
                for name in each.names | each.handles:
                    self._by_name[name].append(each)
        self._differing = cache(self._differing_namesakes)
        self._is_handle, self._is_name = cache(self._handles_one), cache(self._names_one)

    def differing(
        self, is_wanted: Callable[[Definition], object] = bool, sides: Sequence[Side] = SIDES
    ) -> Iterator[Definition]:
        edited = (each for side in sides for each in self._edited[side])
        return filter(self._differs, filter(is_wanted, edited))

    def handles_among(self, words: Iterable[str]) -> Iterator[str]:
        """Those that set going a definition which differs."""
        return filter(self._is_handle, self._by_name.keys() & words)

    def names_among(self, words: Iterable[str]) -> set[str]:
        """With the names of decorated functions, which may also run without being named."""
        return set(filter(self._is_name, self._by_name.keys() & words))

    def _handles_one(self, word: str) -> bool:
        return any(word in each.handles and self._differs(each) for each in self._by_name[word])

    def _names_one(self, word: str) -> bool:
        return any(map(self._differs, self._by_name[word]))

    def _differs(self, definition: Definition) -> bool:
        return definition in self._differing(definition.names)

    def _differing_namesakes(self, names: frozenset[str]) -> set[Definition]:
        sides = self._namesakes[names]
        if all(sides.values()):
            sides = in_surplus(sides, lambda each: each.meaning())
        return {*sides["old"], *sides["new"]}
