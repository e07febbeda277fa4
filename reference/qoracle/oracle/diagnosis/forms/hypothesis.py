"""A hypothesis: one choice for each part of the update, and the values that it predicts."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from qoracle.oracle.diagnosis.forms.arithmetic import BLEND, Arithmetic, Terms
from qoracle.oracle.diagnosis.forms.form import Form, Parameters
from qoracle.oracle.diagnosis.forms.rewards import AS_GIVEN, GEOMETRIC, Discounting, Reward
from qoracle.oracle.diagnosis.forms.successors import MAXIMUM, TEXTBOOK, Successor
from qoracle.oracle.diagnosis.structure.episodes import NO_STEP
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats

Future = Literal["by the flag", "zero", "bootstrap", "next start"]
"""What follows a window's last step. By the flag, it is 0 on termination and a bootstrap if not."""


@dataclass(frozen=True)
class Prediction:
    """The new value is `base + α × drive`. Each column is one value that would do.

    Attributes:
        noise: The most that rounding can move the new value.
    """

    terms: Terms
    next_value: Floats
    base: Floats
    drive: Floats
    noise: Floats


@dataclass(frozen=True)
class Hypothesis:
    """The textbook rule, unless one of its choices says otherwise."""

    successor: Successor = MAXIMUM
    reward: Reward = AS_GIVEN
    discounting: Discounting = GEOMETRIC
    arithmetic: Arithmetic = BLEND
    future: Future = "by the flag"

    @property
    def forms(self) -> tuple[Form, ...]:
        """Its choices."""
        return self.successor, self.reward, self.discounting, self.arithmetic

    @property
    def is_faulty(self) -> bool:
        """Whether any choice is a fault."""
        return any(form.fault for form in self.forms)

    def mended(self, only: Form | None = None) -> "Hypothesis":
        """With one choice put right, or all the faulty ones."""
        right = Hypothesis(TEXTBOOK.get(self.successor.rule, MAXIMUM))
        fixes = {
            part: getattr(right, part)
            for part in ("successor", "reward", "discounting", "arithmetic")
            if (getattr(self, part) is only if only else getattr(self, part).fault)
        }
        return replace(self, **fixes)

    def predict(self, u: Updates, given: Parameters) -> Prediction:
        """The updates under this hypothesis, but for their step sizes."""
        gamma = given["gamma"]
        rewards = self.reward.of(u.episodes, u.window, given)
        length = u.length[:, None]
        if u.horizon == 1:
            reward, discount = rewards, np.full((1, 1), gamma)
            size = abs(reward)
        else:
            powers = self.discounting.of_reward(np.arange(rewards.shape[1]), length)
            weighed = np.where(u.window == NO_STEP, 0, rewards * np.float64(gamma) ** powers)
            reward, size = (x.sum(axis=1, keepdims=True) for x in (weighed, abs(weighed)))
            discount = np.float64(gamma) ** self.discounting.of_bootstrap(length, u.horizon)
        value = self._next_value(u, given)
        old = u.old[:, None]
        other = self.arithmetic.other(u)[:, None] if self.arithmetic.other else old
        terms = Terms(old, reward, discount * value, gamma, other)
        size = (
            size + abs(terms.future) + abs(old) + np.where(np.isinf(u.new), 0, abs(u.new))[:, None]
        )
        noise = u.ledger.precision.relative * size + u.ledger.precision.absolute
        base, drive, noise = np.broadcast_arrays(
            self.arithmetic.base(terms), self.arithmetic.drive(terms), noise
        )
        return Prediction(terms, value, base, drive, noise)

    def _next_value(self, u: Updates, given: Parameters) -> Floats:
        if self.future == "zero" or not len(u):
            return np.zeros((len(u), 1))
        source = u.after_reset() if self.future == "next start" else u
        value = self.successor.value(source, given).reshape(len(u), -1)
        return np.where(u.terminal[:, None], 0.0, value) if self.future == "by the flag" else value
