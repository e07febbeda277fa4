"""The places in the subject's source at which something is recorded."""

from __future__ import annotations

import linecache
from dataclasses import dataclass, field, replace
from functools import cache


@dataclass(eq=False)
class Scope:
    """A function or a module, with how values flow between its names.

    Attributes:
        sources: For each name, the names whose values are assigned to it.
        definitions: For each name, the text of the subscripts and calls that are assigned to it.
        branches: Each branch's number, with the names that it assigns or computes.
    """

    sources: dict[str, set[str]] = field(default_factory=dict)
    definitions: dict[str, set[str]] = field(default_factory=dict)
    branches: list[tuple[int, set[str]]] = field(default_factory=list)


@dataclass(eq=False)
class Site:
    """One piece of arithmetic, one call or one write.

    Attributes:
        template: Arithmetic over `x0`, `x1` and so on.
        operands: The source text of each; for a write, of the cell and of the value.
        feeds: The names that the statement assigns.
        follows: The writes to the same cell that come earlier in the same pass of its loop.
        is_guarded: The write is made only if a part of its value passes a comparison.
        choices: How much of its allowance of recorded choices it has used.
        may_bootstrap: The action that it picks may be what an update takes for a value.
    """

    file: str
    line: int
    scope: Scope
    template: str = ""
    operands: tuple[str, ...] = ()
    feeds: frozenset[str] = frozenset()
    follows: tuple[int, ...] = ()
    is_guarded: bool = False
    choices: int = 0
    may_bootstrap: bool = False

    def defined_operands(self) -> list[tuple[str, str]]:
        """Each operand's text, and the one read that it names if it is such a variable."""
        found = [self.scope.definitions.get(text, ()) for text in self.operands]
        return [(t, min(each) if len(each) == 1 else t) for t, each in zip(self.operands, found)]

    def text(self) -> str:
        """Its line of source."""
        return linecache.getline(self.file, self.line).strip()


sites: list[Site] = []
branches: list[tuple[str, int]] = []
"""The file and line of each branch."""
taken = bytearray()
"""For each branch, whether it has run."""
loops: dict[str, list[tuple[int, int, int]]] = {}
"""The first and the last line of each loop in a file, and its place in `passes`."""
passes: list[int] = []
"""For each loop, its passes so far, and then its passes when it was last entered."""
likely_updates: dict[str, list[int]] = {}
"""Each statement of a file that computes a cell from its own container, as a branch."""


def add_site(site: Site) -> int:
    """Number a site."""
    sites.append(site)
    return len(sites) - 1


@cache
def twins(site: int) -> tuple[int, int]:
    """Two sites in one place, for a line that may be choosing by either of two operators."""
    return site, add_site(replace(sites[site]))


def add_branch(file: str, line: int, scope: Scope, assigned: set[str]) -> int:
    """Number a branch."""
    branches.append((file, line))
    taken.append(0)
    scope.branches.append((len(branches) - 1, assigned))
    return len(branches) - 1


def take(branch: int) -> bool:
    """Note that a branch has run."""
    taken[branch] = 1
    return True


def branches_feeding(site: Site) -> set[int]:
    """The branches that assign what the site's statement assigns, or what flows into it."""
    names, unvisited = set(site.feeds), list(site.feeds)
    while unvisited:
        new = site.scope.sources.get(unvisited.pop(), set()) - names
        names |= new
        unvisited += new
    feeding = {branch for branch, assigned in site.scope.branches if assigned & names}
    return feeding.union(likely_updates.get(site.file, ()))
