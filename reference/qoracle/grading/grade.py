"""Grading a Q table, a V table or a policy against the optimum."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf
from os import PathLike
from typing import Any

import numpy as np

from qoracle.formats.files import reading
from qoracle.formats.load import load
from qoracle.formats.tables import table_readings
from qoracle.grading.accuracy import exact_if_practical
from qoracle.grading.alignment import align
from qoracle.grading.gaps import Computed, as_float, by_size, compared, gap
from qoracle.grading.hints import find_hints
from qoracle.grading.masks import Mask, kept_to_mask, masked_model, published_mask
from qoracle.grading.policy_value import counted_states, policy_values
from qoracle.grading.result import Grade, Mistake, WorstCell
from qoracle.grading.submission import KINDS, Submission, submission
from qoracle.grading.vocabulary import Vocabulary
from qoracle.model.packed import PackedMdp, pack
from qoracle.model.tables import Number
from qoracle.planning.discount import resolve_discount
from qoracle.planning.solution import InLowestTerms, Solution, reduced, unreduced
from qoracle.planning.solve import solve
from qoracle_spec.errors import InputError
from qoracle_spec.exact import Numeric, exact_number
from qoracle_spec.mdp import Action, State

_Row = Mapping[Action, Number]

_MASK_GIVEN = "Only the actions that the mask allows count, in the table and in the optimum."
_MASK_INFERRED = (
    "The table never touched an action that the environment's mask rules out, so only the allowed "
    "actions count. If the policy takes its maximum over whole rows, give --no-mask."
)
_MASK_IGNORED = (
    "In {:,} of the wrong states the table prefers an action that the environment's mask rules "
    "out. If the policy keeps to the mask, give --mask."
)


def grade(
    table: Any,
    model: Any,
    gamma: Numeric | None = None,
    *,
    tolerance: Numeric | None = None,
    kind: str | None = None,
    key: str | None = None,
    actions: Sequence[str] = (),
    mask: Mask | bool | None = None,
    env_args: Mapping[str, Any] | None = None,
    layout: str | None = None,
) -> Grade:
    """Measure a table's value error and its policy's loss.

    Args:
        table: A file, or an array, list, dict, DataFrame or tensor.
        model: An `Mdp`, or anything that `load` takes, with its `env_args` and `layout`.
        gamma: The discount. It may be left out when the model states one.
        tolerance: The largest value error that passes.
        kind: `q`, `v` or `policy`, where the table leaves that open.
        key: The entry to grade, in a `.npz` or a dict that holds several.
        actions: The table's names for the model's actions, in the model's order.
        mask: The actions that the learner chooses among in each state, or True for those of the
            environment's action mask; only they are then legal. False keeps every action. By
            default the environment's mask is used for a table that never touched a masked cell.

    Raises:
        InputError: The input is bad, or the table does not fit the model in exactly one way.
    """
    if kind not in (None, *KINDS):
        raise InputError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    limit = None if tolerance is None else _read_tolerance(tolerance)
    mdp = pack(load(model, env_args=env_args, layout=layout))
    discount = resolve_discount(mdp, gamma)
    words = Vocabulary(mdp, actions)
    name = table if isinstance(table, str | PathLike) else "the table"
    with reading(name):
        fit = align(table_readings(table, key=key, states=mdp.state_index), words, kind)
    published = published_mask(mdp)
    if mask is True and not published:
        raise InputError("--mask needs an environment that publishes action masks, as Taxi does")

    def graded(model: PackedMdp, *notes: str) -> Grade:
        legal = counted_states(model)

        def within(accuracy: float | None) -> Grade:
            truth = solve(model, discount, tolerance=accuracy)
            with reading(name):
                given = submission(fit, kind, words, legal, truth)
                if given.kind == "policy" and limit is not None:
                    raise InputError(
                        "it is a policy, so it has no value error for --tolerance to bound"
                    )
            remarks = (*fit.notes, *given.notes, *notes)
            return _compare(given, truth, model, words, accuracy, limit, remarks)

        result = exact_if_practical(within, model, discount)
        return replace(result, masked=model is not mdp)

    if isinstance(mask, Mapping) or mask:
        allowed = masked_model(mdp, mask if isinstance(mask, Mapping) else published)
        return graded(allowed, _MASK_GIVEN)
    if mask is None and kept_to_mask(fit, mdp, published):
        return graded(masked_model(mdp, published), _MASK_INFERRED)
    result = graded(mdp)
    if mask is None and published and result.kind == "q":
        chosen = ((s, a) for s in result.wrong_states for a in result.actions[s] if s in published)
        if count := len({state for state, action in chosen if action not in published[state]}):
            return replace(result, notes=(*result.notes, _MASK_IGNORED.format(count)))
    return result


def _read_tolerance(tolerance: Numeric) -> Fraction:
    with reading("tolerance"):
        if (limit := exact_number(tolerance)) < 0:
            raise InputError("it must not be negative")
    return limit


def _compare(
    table: Submission,
    truth: Solution,
    mdp: PackedMdp,
    words: Vocabulary,
    accuracy: float | None,
    tolerance: Fraction | None,
    notes: Sequence[str],
) -> Grade:
    wrong = [
        s for s, chosen in table.actions.items() if not {*chosen} <= {*truth.optimal_actions[s]}
    ]
    gaps: dict[State, Computed] = dict.fromkeys(table.actions, Fraction(0) if truth.exact else 0.0)
    # Without discounting, actions that are each optimal can still go round in a circle for ever.
    if wrong or truth.gamma == 1:
        best, achieved = map(unreduced, (truth.v, policy_values(mdp, truth.gamma, table, accuracy)))
        gaps = {state: gap(best[state], achieved[state]) for state in compared(gaps)}
    losses = InLowestTerms(gaps)
    if not wrong and any(gaps.values()):
        notes = (*notes, "Each action is optimal by itself, but together they loop for ever.")
    errors, worst, optimum = _value_errors(table, truth)
    return Grade(
        kind=table.kind,
        gamma=truth.gamma,
        value_error=errors[worst.state] if worst else None,
        policy_loss=reduced(max(gaps.values(), key=by_size)),
        start_loss=_from_starts(mdp, losses),
        worst_cell=worst,
        tolerance=tolerance,
        error_bound=2 * (accuracy or 0.0),
        hints=find_hints(mdp, truth.gamma, table, np.array(optimum)) if worst else (),
        notes=(*mdp.notes, *notes),
        mistakes=[_mistake(state, table, truth, losses[state]) for state in compared(wrong)],
        errors=errors,
        losses=losses,
        actions=table.actions,
        action_names=words.action_names,
    )


def _value_errors(
    table: Submission, truth: Solution
) -> tuple[Mapping[State, Number], WorstCell | None, list[float]]:
    """Each state's error, the worst cell, and the true value of each entry as a float."""
    errors: dict[State, Computed] = {}
    optimum: list[float] = []
    worst, largest = None, by_size(-inf)
    q, v = unreduced(truth.q), unreduced(truth.v)
    rows: Mapping[State, _Row] = table.q or {s: {None: x} for s, x in (table.v or {}).items()}
    for state in compared(rows):
        found = rows[state]
        true = q[state] if table.q else {None: v[state]}
        gaps = {action: gap(true[action], value) for action, value in found.items()}
        action = max(gaps, key=lambda action: by_size(gaps[action]))
        errors[state] = gaps[action]
        if (size := by_size(errors[state])) > largest:
            worst, largest = WorstCell(state, action, found[action], reduced(true[action])), size
        optimum += map(as_float, true.values())
    return InLowestTerms(errors), worst, optimum


def _from_starts(mdp: PackedMdp, losses: Mapping[State, Number]) -> Number | None:
    if any(losses[state] == inf for state in mdp.starts):
        return inf
    return (
        sum(chance * losses[state] for state, chance in mdp.starts.items()) if mdp.starts else None
    )


def _mistake(state: State, table: Submission, truth: Solution, loss: Number) -> Mistake:
    chosen, best = table.actions[state], truth.optimal_actions[state]
    row = unreduced(truth.q)[state]
    action = min((action for action in chosen if action not in best), key=lambda a: by_size(row[a]))
    cost = reduced(gap(unreduced(truth.v)[state], row[action]))
    return Mistake(state, action, len(chosen) > 1, best, cost, loss)
