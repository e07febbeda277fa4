"""Bootstrapping from a second table that is meant to be a copy of the first."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.forms.successors import Successor, evaluated, largest
from qoracle.oracle.diagnosis.structure.changes import Changes
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats
from qoracle.oracle.faults import Fault

NEVER_REFRESHED = Fault(
    "target-network",
    "the target table is never refreshed",
    "dqn.hard-update",
    "Copy the learned table into the target table every so many steps.",
)
NO_TARGET_TABLE = Fault(
    "target-network",
    "the bootstrap comes from the online table, or from an alias of it",
    "dqn.target",
    "Bootstrap from a separate copy (`.copy()`, not `=`), refreshed every so many steps.",
)


def copy_successors(ledger: Ledger) -> Iterator[Successor]:
    """The ways to bootstrap from each of the other tables."""
    for other in () if ledger.double else ledger.trace.others:
        changes, name = Changes.of(other), other.name
        if not np.nan_to_num(changes.initial).any() and not changes.value.any():
            continue
        form = partial(Successor, possible=partial(_has_copy, name))
        if not changes.real.any() and not np.any(changes.creates & (changes.value != 0)):
            alibi = f"`{name}` is refreshed less often than this run is long"
            yield form(partial(_maximum, name), "dqn", fault=NEVER_REFRESHED, alibi=alibi)
        elif _follows(ledger, changes):
            yield form(partial(_maximum, name), "dqn")
            yield form(partial(_double, name), "double-dqn")


def _has_copy(name: str, u: Updates) -> bool:
    return name in u.ledger.copies


def _follows(ledger: Ledger, copy: Changes) -> bool:
    """Whether each change takes the copy towards the learned table, and no further."""
    cell, after = copy.cell[copy.real, None], copy.after[copy.real, None]
    learned = ledger.versions.read(cell, (after + np.arange(2)) * ledger.stride)
    moved = (copy.value - copy.before)[copy.real, None]
    share = moved / (learned - copy.before[copy.real, None])
    return not len(cell) or bool(np.mean(((share > 0) & (share < 1.001)).any(axis=1)) > 0.95)


def _maximum(name: str, u: Updates, _: Parameters) -> Floats:
    return np.stack([largest(rows, u.next_legal) for rows in u.copy_rows(name)], axis=1)


def _double(name: str, u: Updates, _: Parameters) -> Floats:
    return np.hstack([evaluated(u.next_row, rows, u.next_legal) for rows in u.copy_rows(name)])
