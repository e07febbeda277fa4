"""Is each write the specification's update of the operands it used, with a possible α and γ?"""

import math
from itertools import combinations

from qoracle.oracle.faults import Fault, arithmetic, successors, tables, targets
from qoracle.oracle.faults.loops import skipped
from qoracle.oracle.judging.check import Check
from qoracle.oracle.judging.forms import is_close, values_of
from qoracle.oracle.judging.updates import Update

# Rounding to two decimals or more is for display, and leaves the values what they were meant to be.
_FINEST_ROUNDING = 0.02
ROUNDED = "Values are rounded as they are stored, so changes smaller than that are lost."
CLIPPED_ERROR = "The TD error is clipped. That slows learning, and biases it where outcomes vary."
OVERWRITES = (
    "At termination the cell is set to the reward, with no α. That is right while each such pair "
    "always ends in the same way, as it did here."
)


class Arithmetic(Check):
    """It comes first, since it settles the α and γ of a write whose form is at fault."""

    _afterthought: Update | None = None

    def see(self, update: Update) -> None:
        if self._afterthought is not None:
            earlier, self._afterthought = self._afterthought, None
            self._departure(earlier)
        if not update.is_balanced:
            self._unbalanced(update)
        elif not 0 < update.step_size < 1:
            self._extreme(update)
        if not math.isfinite(update.after):
            self._not_finite(update)
        elif update.departs():
            self._departure(update)

    def see_afterthought(self, update: Update) -> None:
        """A write that only rounds or clips a cell. After the last update it is for display."""
        if update.after != update.before:
            self._afterthought = update

    def _unbalanced(self, update: Update) -> None:
        """The weight of the target is not what the old value gives up."""
        _, weight, constant, weights = update.form.weights(update.numbers)
        factors, given_up = values_of(update.form.shared, update.numbers), 1 - update.kept
        if is_close(given_up, weight) or not math.isfinite(weight + given_up):
            return
        subsets = (some for size in range(len(factors)) for some in combinations(factors, size))
        if (
            update.form.olds
            and given_up
            and not (update.form.cancels_old and 0 < weight < 1)
            and any(is_close(math.prod(s), given_up) for s in subsets)
        ):
            self._scaled_target(update, weight / given_up)
        elif weight:
            moves_away = is_close(given_up, -weight) and update.form.is_negated
            update.step_size = weight
            update.take_target(-weight if moves_away else weight, constant, weights)
            fault = arithmetic.MOVES_AWAY if moves_away else _miscombination(update, weight)
            self.suspicions.accuse(fault, update, update.with_operands(trace=None))
            update.after_is_explained = True

    def _scaled_target(self, update: Update, factor: float) -> None:
        """α is right, and the reward shares another factor with the next state's value."""
        if factor == 0:
            numbers = [number or 1.0 for number in update.numbers]
            paid = update.paid[0] or update.latest
            reward = paid.reward if paid else update.form.weights(numbers)[2] / update.step_size
            self.suspicions.accuse(
                targets.REWARD_DROPPED, update, update.with_operands(rewards=(reward,))
            )
        elif factor > 0:
            required = update.with_operands(rewards=(update.reward / factor,))
            self.suspicions.accuse(targets.DISCOUNTED_REWARD, update, required)
            update.reward /= factor

    def _extreme(self, update: Update) -> None:
        form, alpha, usual = update.form, update.step_size, self.learner.parameters.alpha
        if alpha == 0 and update.after != update.before and form.olds:
            _, _, constant, weights = form.weights(update.numbers)
            update.step_size = usual if usual and not weights else 1.0
            update.take_target(update.step_size, constant, weights)
            if update.last is not None and not weights:
                update.reward, update.rewards = update.last.reward, (update.last.reward,)
            self.suspicions.accuse(arithmetic.NOT_SUBTRACTED, update, update.with_operands())
            update.after_is_explained = True
        elif alpha == 1 and form.cancels_old and form.has_reward and not form.has_bare_reward:
            if (
                form.nexts
                and (step := update.step)
                and step.reward
                and not is_close(step.reward, update.reward)
            ):
                required = update.with_operands(
                    step_size=update.reward / step.reward, rewards=(step.reward,)
                )
                self.suspicions.accuse(arithmetic.BRACKET_ON_REWARD, update, required)
        elif alpha == 1 and not form.olds and not update.discount and 0 < usual < 1:
            self._overwrite(update)
        elif (
            (alpha < 0 or alpha > 1 + 1e-9)
            and update.spread is None
            and math.isfinite(alpha)
            and update.after != update.before
        ):
            wanted, update.after_is_explained = "a step size between 0 and 1", True
            self.suspicions.accuse_of_value(arithmetic.ALPHA_IMPOSSIBLE, update, wanted, "α", alpha)

    def _overwrite(self, update: Update) -> None:
        """`Q[s, a] = r` loses the average, if the pair has more than one outcome."""
        self.suspicions.conditions[OVERWRITES] = None
        cell = self.memory.cells(update.side, update.state).get(update.action)
        if cell is not None and cell.visits and cell.outcome != (update.reward, None):
            required = update.with_operands(step_size=self.learner.parameters.alpha)
            self.suspicions.accuse(arithmetic.ALPHA_SKIPPED, update, required)

    def _not_finite(self, update: Update) -> None:
        if math.isfinite(update.before) and not self.suspicions.has(
            "update-arithmetic", "wrong-successor-operator"
        ):
            observed = update.arithmetic()
            self.suspicions.accuse_of_value(
                tables.NOT_FINITE, update, "a finite value", observed, update.after
            )

    def _departure(self, update: Update) -> None:
        if update.after_is_explained or not math.isfinite(update.required()):
            return
        fault = tables.INTEGERS if self.learner.holds_integers else arithmetic.UNEXPLAINED
        for change, leaves in update.form.changes[:1]:
            if change == "round" and abs(update.after - update.required()) <= _FINEST_ROUNDING:
                self.suspicions.conditions[ROUNDED] = None
                return
            if (
                change == "clip"
                and "own" in leaves
                and "all" not in leaves
                and len(update.form.olds) > 1
            ):
                self.suspicions.conditions[CLIPPED_ERROR] = None
                return
            fault = _BY_CHANGE[change]
            if change == "f" and leaves == {"read"}:
                fault = successors.OTHER_OPERATOR
        self.suspicions.accuse(fault, update, update.with_operands())


_BY_CHANGE = {
    "clip": targets.CLIPPED_VALUE,
    "round": tables.CAST_TO_INTEGER,
    "int": tables.CAST_TO_INTEGER,
    "keep_if_better": skipped("steps that would lower a value"),
    "f": arithmetic.UNEXPLAINED,
}


def _miscombination(update: Update, alpha: float) -> Fault:
    """Name the fault by the weight that the old value has in place of 1 − α."""
    weights = (
        (1.0, arithmetic.NOT_SUBTRACTED),
        (2 - alpha, arithmetic.COUNTED_TWICE),
        (-alpha, arithmetic.STEP_REPLACES),
        (0.0, arithmetic.OLD_DROPPED),
        (1 - 2 * alpha, arithmetic.SUBTRACTED_TWICE),
        (1 + alpha, arithmetic.OLD_ADDED),
        (1 - alpha * update.discount, arithmetic.BRACKET_DISCOUNTS_OLD),
    )
    named = (fault for weight, fault in weights if abs(update.kept - weight) < 1e-6)
    return next(named, arithmetic.WEIGHTS_UNBALANCED)
