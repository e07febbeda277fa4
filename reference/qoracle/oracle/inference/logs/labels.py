"""Numbering the states or the actions of a log."""

from collections.abc import Sequence

import numpy as np

from qoracle.model.coding import Coded
from qoracle.model.labels import label_number, loose_label
from qoracle.oracle.inference.updates import UNKNOWN, Indices


class Labels:
    """Numbers labels as they first appear, so that a number never changes.

    Attributes:
        look_alikes: In words, each label that differs from another only in how it is spelled.
    """

    def __init__(self, merges: bool = False) -> None:
        """With `merges`, labels that look alike get one number."""
        self.names: list[str] = []
        self.look_alikes: list[str] = []
        self._merges, self._numbers = merges, {"": UNKNOWN}
        self._by_meaning: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.names)

    def column(self, cells: Coded, lines: Sequence[int]) -> Indices:
        """Each row's number."""
        if new := [code for code, cell in enumerate(cells.values) if cell not in self._numbers]:
            counts, commonest = np.bincount(cells.codes), dict[str, int]()
            for code in sorted(new, key=lambda code: -counts[code]):
                commonest.setdefault(loose_label(cells.values[code]), code)
            # Of two spellings the commoner is the label. Numbers are put in order, since a
            # fault may use an action's index as a value.
            usual = set(commonest.values())
            new.sort(key=lambda code: (code not in usual, label_number(cells.values[code]) or 0))
            for code in new:
                if (other := self.add(cells.values[code])) is not None:
                    line = lines[int(np.argmax(cells.codes == code))]
                    self.look_alikes.append(
                        f"`{cells.values[code]}` at line {line} beside `{other}`"
                    )
        numbers = np.fromiter(map(self._numbers.__getitem__, cells.values), np.intp)
        return numbers[cells.codes]

    def add(self, label: str) -> str | None:
        """Number a new label, and return the earlier one that it looks like, if there is one."""
        fresh = len(self.names)
        alike = self._by_meaning.setdefault(loose_label(label), fresh)
        self._numbers[label] = alike if self._merges else fresh
        if self._numbers[label] == fresh:
            self.names.append(label)
        return None if alike == fresh else self.names[alike]

    def find(self, label: object) -> int | None:
        """The number of a label as a table spells it."""
        return self._numbers.get(str(label), self._by_meaning.get(loose_label(label)))
