"""The α and γ that a learner uses, held to their ranges and to what is claimed."""

from typing import TYPE_CHECKING

from qoracle.oracle.faults import arithmetic, targets
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

UNDISCOUNTED = (
    "γ is 1. That is right where every policy ends its episodes; if a discount was meant, it is "
    "missing from the target. `--gamma` says which."
)
MYOPIC = (
    "γ is 0, so the table learns immediate rewards alone. `--gamma` says whether that is meant."
)
NEGAMAX = "The next state's value is negated, which is right where it is the opponent's to choose."


class Parameters(Check):
    """Attributes:
    alpha, gamma: The latest ones that are not 0.
    first, first_discounted: The first update with a step size, and the first with a discount.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.alpha = self.gamma = self.total_alpha = 0.0
        self.first: Update | None = None
        self.first_discounted: Update | None = None
        self.lowest_alpha, self.highest_alpha = 1.0, 0.0
        self.lowest_gamma, self.highest_gamma = 1.0, 0.0
        self._moved: Update | None = None
        self._negated: Update | None = None
        self._fading: list[Update] = []
        self._changes = 0

    def see(self, update: Update) -> None:
        alpha, gamma = update.step_size, update.discount
        self.total_alpha += alpha
        if alpha != self.alpha and alpha and (update.form.olds or gamma):
            alpha = self.learner.traces.step_size if update.spread else alpha
            self.alpha, self.first = alpha, self.first or update
            self.lowest_alpha, self.highest_alpha = (
                min(alpha, self.lowest_alpha),
                max(alpha, self.highest_alpha),
            )
        if gamma and not -1e-9 < gamma - self.gamma < 1e-9:
            self._new_discount(update)
        if self._moved is None and gamma and update.after != update.before and update.next_value():
            self._moved = update
        if gamma < 0 and self._negated is None and update.next_value():
            self._negated = update

    def _new_discount(self, update: Update) -> None:
        gamma, earlier = abs(update.discount), abs(self.gamma)
        self.gamma, self.first_discounted = update.discount, self.first_discounted or update
        if gamma != gamma or update.after_is_explained:
            return
        self.lowest_gamma, self.highest_gamma = (
            min(gamma, self.lowest_gamma),
            max(gamma, self.highest_gamma),
        )
        self._changes += 1
        step = update.step
        if (
            step
            and step.age > 1
            and gamma < earlier
            and len(self._fading) < SEVERAL
            and any(
                is_close(gamma, (gamma / earlier) ** power) for power in (step.age, step.age + 1)
            )
        ):
            self._fading += [update] * bool(update.next_value())
        if gamma > 1 + 1e-6:
            fault = (
                arithmetic.GAMMA_IMPOSSIBLE if update.form.shared else arithmetic.OUTSIDE_BRACKET
            )
            self.suspicions.accuse_of_value(
                fault,
                update,
                "a discount between 0 and 1",
                "the next value's weight, over α",
                gamma,
            )

    def conclude(self) -> None:
        conditions = self.suspicions.conditions
        if self._negated is not None and self.learner.games.may_be_a_game():
            conditions[NEGAMAX] = None
        elif self._negated is not None:
            required = self._negated.with_operands(discount=-self._negated.discount)
            self.suspicions.accuse(targets.NEGATED_FUTURE, self._negated, required)
        if len(self._fading) == SEVERAL and self.learner.windows.longest == 1:
            update = self._fading[0]
            self.suspicions.accuse_of_value(
                targets.misformed("γ is raised to the power of the time in the episode"),
                update,
                "one discount at every step",
                "γ",
                update.discount,
            )
        elif self.highest_gamma - self.lowest_gamma > 1e-4:
            low, high = self.lowest_gamma, self.highest_gamma
            conditions[
                f"γ varies from {low:.4g} to {high:.4g}, so the table has no one Q* to reach."
            ] = None
        if self.learner.claim.gamma is None and self.lowest_gamma == self.highest_gamma == 1:
            conditions[UNDISCOUNTED] = None
        if (
            self.first_discounted is None
            and self.learner.reads_ahead
            and not self.learner.claim.gamma
        ):
            conditions[MYOPIC] = None
        if not self.suspicions.has("update-arithmetic", "n-step-discount", "expectation-weights"):
            self._hold_to_claim()

    def _hold_to_claim(self) -> None:
        claim, update = self.learner.claim, self._moved or self.learner.moved
        if update is None:
            return
        low, high = self.lowest_gamma, self.highest_gamma
        if (
            claim.gamma is not None
            and self.learner.reads_ahead
            and not low - 1e-6 <= claim.gamma <= high + 1e-6
            and (claim.gamma or high)
        ):
            is_missing = update.discount == 1 and not update.form.inner
            fault = (
                targets.GAMMA_MISSING
                if is_missing
                else arithmetic.mismatch("γ", update.discount, claim.gamma)
            )
            self.suspicions.accuse(fault, update, update.with_operands(discount=claim.gamma))
        low, high = self.lowest_alpha, self.highest_alpha
        if claim.alpha is not None and high:
            # A schedule may have taken its first step down before the first update.
            reach = high * (1 + 1e-6) if is_close(low, high) else 2 * high
            if not low * (1 - 1e-6) <= claim.alpha <= reach:
                fault = arithmetic.mismatch("α", high, claim.alpha)
                self.suspicions.accuse(fault, update, update.with_operands(step_size=claim.alpha))

    def schedule(self) -> str | None:
        """How the step size changes, in words."""
        low, high = self.lowest_alpha, self.highest_alpha
        return (
            f"between {high:.3g} and {low:.3g}" if high > low and not is_close(low, high) else None
        )
