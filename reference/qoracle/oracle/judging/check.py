"""What the checks of one learner have in common."""

from typing import TYPE_CHECKING

from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# What happens this often is a habit of the code, and no accident of one run.
SEVERAL = 5
FALSE_ALARM = 1e-9
"""The chance that a statistical finding is false, for each action or state that it could name."""


class Check:
    """One question about a learner. It sees each update before the learner's memory does."""

    def __init__(self, learner: "Learner") -> None:
        self.learner = learner
        self.memory, self.matching = learner.memory, learner.matching
        self.suspicions, self.experience = learner.suspicions, learner.experience

    def see(self, update: Update) -> None:
        """Look at an update."""

    def link(self, earlier: Update, later: Update) -> None:
        """Look at the updates of two steps in a row, which may have been made in either order."""

    def has_seen_enough(self) -> bool:
        """Whether it asks about a habit, which a few thousand updates show as well as all do."""
        return False

    def conclude(self) -> None:
        """Say what only the whole run shows."""
