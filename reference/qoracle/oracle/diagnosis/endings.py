"""How the learner treats each kind of ending, given the rule that it follows elsewhere."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from qoracle.oracle.diagnosis.excuses import is_round, is_shaped
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.forms.hypothesis import Future
from qoracle.oracle.diagnosis.forms.rewards import (
    AS_GIVEN,
    on_purpose,
)
from qoracle.oracle.diagnosis.forms.treatments import (
    SPANS_RESET,
    TERMINAL,
    Treatment,
    futures,
    treatments,
)
from qoracle.oracle.diagnosis.notes import Notes
from qoracle.oracle.diagnosis.structure.episodes import Ending
from qoracle.oracle.diagnosis.structure.timing import WHOLE_EPISODE
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.diagnosis.witnesses import update_witness
from qoracle.oracle.inference.evidence.trace import Flags
from qoracle.oracle.faults.endings import INVERTED_MASK, PAST_TERMINAL

NO_MASK = (
    "There is no terminal mask. That is right only while the rows of terminal states stay 0: they "
    "must start at 0, and no episode may terminate in a state that is also acted in."
)
_FLAGS_MERGED = (
    "The end flag does not tell termination from a time limit. It is right if the last steps that "
    "have no bootstrap really terminated, and those that have one were cut short."
)
_FEWEST = 5


def examine_endings(
    fit: Fit, everything: Updates, notes: Notes, *, noisy: bool = False
) -> list[Fit]:
    """Note the faults and conditions. Returns the fits that still have updates unexplained.

    Where other writes make the evidence noisy, only a fault that most updates show counts.
    """
    unexplained = []
    short = (everything.length < everything.horizon) & (everything.horizon != WHOLE_EPISODE)
    for ending in list(Ending)[1:]:
        for is_short in (False, True):
            chosen = ~everything.plain & (everything.ending == ending) & (short == is_short)
            if chosen.any():
                group = _Group(fit, everything.where(chosen), ending, is_short, notes)
                unexplained += group.examine_majority() if noisy else group.examine()
    return unexplained


class _Group:
    """The updates whose windows end in one way."""

    def __init__(self, fit: Fit, u: Updates, ending: Ending, is_short: bool, notes: Notes) -> None:
        self.ending, self.is_short, self.notes = ending, is_short, notes
        self.own = fit.hypothesis
        future: Future = "zero" if ending in TERMINAL else "bootstrap"
        self.right = replace(fit.hypothesis, future=future)
        self.fit = fit.on(u).under(self.right)
        self.trace = u.ledger.trace

    @cached_property
    def treatments(self) -> list[Treatment]:
        possible = treatments(self.own, self.fit.updates, self.ending, self.is_short)
        return sorted(possible, key=Treatment.unlikeliness)

    def examine(self) -> list[Fit]:
        departs = self._departures(self.fit)
        self._note_what_is_shown(departs)
        if not departs.any():
            return []
        tried = [(treatment, self.fit.under(treatment.hypothesis)) for treatment in self.treatments]
        for treatment, fit in tried:
            if not self._departures(fit).any() and np.any(departs & fit.fits & fit.tight):
                self._convict(treatment, fit, departs)
                return []
        if self._is_inverted(departs) or self._is_shaped(departs):
            return []
        for treatment, fit in tried:
            if len(treatment.faults) == 1 and np.all((fit.fits & fit.tight)[departs]):
                self._convict(treatment, fit, departs)
                return []
        if self.fit.updates.ledger.layout.timing.carried and self.fit.updates.horizon > 1:
            witness = update_witness(self.fit, self.fit, departs, explained=False)
            self.notes.accuse(SPANS_RESET, witness)
            return []
        return [self.fit.on(self.fit.updates.where(departs | self.fit.fits))]

    def examine_majority(self) -> list[Fit]:
        departs = self._departures(self.fit)
        for treatment in self.treatments:
            fit = self.fit.under(treatment.hypothesis)
            shown = np.sum(departs & fit.fits & fit.tight)
            if len(treatment.faults) == 1 and shown > max(_FEWEST, np.sum(self.fit.telling) / 2):
                self._convict(treatment, fit, departs)
                break
        return []

    def _departures(self, fit: Fit) -> Flags:
        """The misses, less those that another legitimate treatment explains."""
        departs, u = fit.departs, fit.updates
        whole_returns = u.horizon == WHOLE_EPISODE
        if self.ending == Ending.UNSURE or whole_returns:
            departs = departs & fit.under(replace(fit.hypothesis, future="zero")).departs
        if self.ending == Ending.TRUNCATED and (guessed := u.steps.unsure[u.last]).any():
            # A time limit that was only inferred may hide a termination, but not every time.
            zeroed = fit.under(replace(fit.hypothesis, future="zero"))
            if zeroed.departs.any() or departs.sum() < _FEWEST:
                departs = departs & ~(guessed & zeroed.fits)
        # A loop that stops by its own count may never see what the update would need.
        if self.ending == Ending.CUT or whole_returns:
            departs = departs & (u.new != u.old)
        return departs

    def _note_what_is_shown(self, departs: Flags) -> None:
        fit, notes = self.fit, self.notes
        notes.judged += int(np.sum(~np.isnan(fit.miss)))
        other: Future = "bootstrap" if self.ending in TERMINAL else "zero"
        rival = fit.under(replace(self.right, future=other))
        told_apart = bool(np.any(fit.fits & rival.departs) or departs.any())
        if self.ending in TERMINAL:
            notes.exercised |= {"termination"} if fit.telling.any() else set()
            notes.exercised |= {"mask"} if told_apart else set()
        elif self.ending == Ending.UNSURE:
            if told_apart or np.any(fit.departs & rival.fits):
                notes.conditions.append(_FLAGS_MERGED)
        elif fit.updates.horizon == WHOLE_EPISODE:
            notes.exercised |= {"truncation"}
            if np.any(fit.departs & rival.fits):
                notes.advice.append("Returns stop at a time limit, so long episodes bias them.")
        elif told_apart and self.ending == Ending.TRUNCATED:
            notes.exercised |= {"truncation"}

    def _convict(self, treatment: Treatment, fit: Fit, departs: Flags) -> None:
        required = self.fit.under(self.right.mended())
        for fault in treatment.faults:
            if fault is PAST_TERMINAL and self.trace.live_endings:
                self.notes.conditions.append(NO_MASK)
            elif not (fault is PAST_TERMINAL and self.notes.fills_terminal_rows):
                self.notes.accuse(fault, update_witness(fit, required, departs & fit.fits))

    def _is_inverted(self, departs: Flags) -> bool:
        """Nothing else bootstraps, so γ shows only here."""
        if self.fit.given["gamma"] != 0 or self.ending not in TERMINAL:
            return False
        bootstrapping = self.fit.under(replace(self.own, future="bootstrap"))
        extra = np.mean(self.fit.extra_reward(), axis=0)
        gamma = np.nanmedian((extra / bootstrapping.prediction.next_value[:, 0])[departs])
        fit = replace(bootstrapping, given={**self.fit.given, "gamma": round(float(gamma), 4)})
        if np.mean(fit.fits[departs]) < 0.9:
            return False
        self.notes.accuse(INVERTED_MASK, update_witness(fit, self.fit, departs & fit.fits))
        self.notes.masks_inverted = True
        return True

    def _adds_unseen_rows(self, departs: Flags) -> bool:
        """A log never shows a terminal row, only the odd constant that it adds to each target."""
        u = self.fit.updates
        if not self.trace.is_log or self.ending not in TERMINAL or departs.sum() < _FEWEST:
            return False
        unseen = np.isnan(u.next_row[departs]).all()
        return (
            bool(unseen) and is_shaped(self.fit, departs) and not is_round(*self.fit.extra_reward())
        )

    def _is_shaped(self, departs: Flags) -> bool:
        """Whether a reward of the learner's own making, the same each time, explains the misses."""
        if self._adds_unseen_rows(departs):
            witness = update_witness(self.fit, self.fit, departs, explained=False)
            self.notes.accuse(PAST_TERMINAL, witness)
            return True
        for future, faults in futures(self.ending):
            fit = self.fit.under(replace(self.own, future=future))
            if future != "next start" and is_shaped(fit, departs):
                self.notes.conditions.append(on_purpose("changed at the end of an episode"))
                for fault in faults:
                    self._convict(Treatment(fit.hypothesis, (fault,)), _shifted(fit), departs)
                return True
        return False


def _shifted(fit: Fit) -> Fit:
    """The fit with the rewards that its updates imply."""
    extra = np.zeros(len(fit.updates.steps))
    extra[fit.updates.index] = np.mean(fit.extra_reward(), axis=0)
    own = fit.hypothesis.reward
    reward = replace(AS_GIVEN, of=lambda e, at, given: own.of(e, at, given) + extra[at])
    return fit.under(replace(fit.hypothesis, reward=reward))
