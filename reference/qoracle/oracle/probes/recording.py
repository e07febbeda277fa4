"""What happens on a probe, as it happens."""

import threading
from types import FrameType

import numpy as np

from qoracle.oracle.inference.evidence.recorder import BEFORE_ANY_STEP, Step
from qoracle.oracle.probes.designs import Probe
from qoracle.oracle.probes.live_tables import LiveTables


class Enough(BaseException):
    """Ends a run that has shown what it can. Not an `Exception`, so that handlers let it pass."""


class Recording:
    """The steps of one call of a learner, with a look at its tables between them.

    Attributes:
        is_over: The probe has had its steps. Episodes are now as short and as cheap as can be.
    """

    def __init__(self, probe: Probe, caller: FrameType, *, stops_early: bool) -> None:
        self.probe, self._stops_early = probe, stops_early
        self.tables = LiveTables(probe.states, probe.actions, caller)
        self.steps: list[Step] = []
        self.mask_reads = 0
        self._thread = threading.current_thread()
        self.is_over = False
        self._episodes = 0
        self._moment = BEFORE_ANY_STEP

    def new_episode(self) -> int:
        """A number that no episode has had."""
        self._episodes += 1
        return self._episodes

    def reset(self) -> int:
        """Note a reset, and number the episode."""
        if self.steps and not self.is_over:
            self.tables.look(self._moment, len(self.steps))
            self._moment |= 1
        return self.new_episode()

    def step(self, step: Step) -> None:
        """Note a step that is about to be given to the learner."""
        if self.is_over:
            return
        count = len(self.steps)
        self.tables.look(self._moment, count, search=count & (count - 1) == 0)
        self.steps.append(step)
        self._moment = 2 * count
        # With no table in sight only the last one can be judged, and that needs every step.
        if count >= self.probe.steps and self.tables.any_changed():
            self.is_over = True
            if self._stops_early and threading.current_thread() is self._thread:
                raise Enough

    def consults_mask(self) -> bool:
        """Whether the learner read the mask as a habit, or else kept to it."""
        return self.mask_reads > len(self.steps) / 20 or bool(
            np.all([s.legal[s.action] for s in self.steps])
        )
