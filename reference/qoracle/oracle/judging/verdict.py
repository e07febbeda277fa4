"""From concluded learners to a report."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.arithmetic import ALPHA_SKIPPED
from qoracle.oracle.judging.advice import advice
from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.updates import Update
from qoracle.oracle.report import EXERCISES, Finding, Report, Verdict
from qoracle_spec.errors import InputError

# Fewer updates than this leave most of a loop's paths untried.
FEWEST_UPDATES = 20
ON_TRUST = (
    "No environment was in sight, so the rewards, the next states and where episodes end were "
    "taken on trust from the updates themselves."
)
_TOO_FEW = "Let it make more updates: train for more episodes."
_NOTHING_MOVED = (
    "No update changed a value, and there is no environment to show whether a reward was missed. "
    "Let it reach a reward."
)
_UNVERIFIED_RETURNS = (
    "Its targets are not the discounted returns of the environment's own rewards. If the rewards "
    "are shaped, shape them in a wrapper."
)
_LURKING = "It seems that {}, but that has changed no value yet. Let it meet more rewards."
_MAY_BE_HARMLESS = ("bootstraps-past-terminal", "incomplete-max", "illegal-action")
_WITH_TRACES = {"q-learning": "q-lambda", "sarsa": "sarsa-lambda"}
_WITH_WINDOWS = {"q-learning": "n-step-q", "sarsa": "n-step-sarsa"}


def table_name(learner: Learner) -> str:
    """`agent.q`, from the text of the cell that it writes."""
    cell = learner.name or next((form.site.operands[0][0] for form in learner.usual), "")
    return re.split(r"\[|\.i?(?:loc|at)\b", cell)[0]


def is_learner(learner: Learner) -> bool:
    """Whether a table holds action values. Programs also keep counts, boards and state values."""
    if (len(learner.memory.rows[0]) < 2 and not learner.matched_count) or not learner.count:
        return False
    is_tied = learner.matched_count > learner.count / 2
    if not learner.reads_ahead:
        return is_tied and learner.returns.is_late
    operators, suspicions = learner.operators, learner.suspicions
    if is_tied or learner.acting.is_interleaved:
        return True
    is_sweep = learner.repeated_states > 0.6 * learner.count
    if is_sweep and (suspicions.findings or suspicions.doubts):
        return False
    rows = any(update.read and update.read.values for _, update in learner.usual.values())
    return rows or (
        bool(operators.rules) and not suspicions.findings and learner.parameters.highest_alpha < 1
    )


def chosen(learners: Sequence[Learner], wanted: str | None) -> list[Learner]:
    """The learners to judge: those that look ahead if any does, and of those the one asked for."""
    found = [learner for learner in learners if is_learner(learner)]
    found = [learner for learner in found if learner.reads_ahead] or found
    if wanted is None or not found:
        return found
    last = wanted.partition("[")[0].rpartition(".")[2]
    named = [each for each in found if table_name(each).rpartition(".")[2] == last]
    names = sorted({table_name(each) for each in found})
    if not named and len(names) > 1:
        raise InputError(
            f"no table is written under the name {wanted!r}; there are {', '.join(names)}"
        )
    index = re.search(r"\[(\d+)\]$", wanted)
    return [named[int(index[1])]] if index and int(index[1]) < len(named) else named or found


def rule_of(learner: Learner) -> str:
    """The rule that it follows; the claimed one, if that is among several."""
    if not learner.reads_ahead:
        return "monte-carlo"
    rules = list(learner.operators.rules)
    if learner.traces.is_used:
        is_naive = not learner.traces.is_cut and learner.acting.explored > 0
        names = _WITH_TRACES | ({"q-learning": "naive-q-lambda"} if is_naive else {})
        rules = [names.get(rule, f"{rule}-lambda") for rule in rules]
    elif learner.windows.longest > 1:
        rules = [_WITH_WINDOWS.get(rule, f"n-step-{rule}") for rule in rules]
    claimed = learner.claim.rule
    if rules == ["double-dqn"] and claimed == "q-learning":
        return claimed
    return claimed if claimed in rules or not rules else rules[0]


def usual_update(learner: Learner) -> Update:
    """An update of the form that most have, among those that look ahead."""
    return max(learner.usual.values(), key=lambda each: (each[1].read is not None, each[0]))[1]  # type: ignore[no-any-return]


def findings_of(learners: Sequence[Learner]) -> tuple[Finding, ...]:
    """The first witness of each class of fault."""
    first: dict[str, Finding] = {}
    for learner in learners:
        for finding in learner.suspicions.findings.values():
            first.setdefault(finding.id, finding)
    return tuple(first.values())


def report_on(
    learners: Sequence[Learner], claim: Claim, untaken: Sequence[tuple[str, int]]
) -> Report:
    """One report on the runs of one learner, or on several learners that are each judged alone."""
    findings = findings_of(learners)
    following = [each for each in learners if rule_of(each) == claim.rule]
    faulty = [each for each in learners if each.suspicions.findings]
    main = max(faulty or following or learners, key=lambda each: (not each.is_probed) * each.count)
    rule = rule_of(main)
    alike = [each for each in learners if rule_of(each) == rule]
    count = sum(each.count for each in alike)
    conditions = [text for each in alike for text in each.suspicions.conditions]
    doubts = [text for each in alike for text in each.suspicions.doubts] + _doubts(
        main, alike, claim
    )
    exercised = {what for each in alike for what in each.suspicions.exercised}
    unexercised = _unexercised(main, exercised, untaken)
    if not main.matching.has_steps:
        conditions.append(ON_TRUST)
    elif (
        unexercised
        and not main.is_probed
        and not conditions
        and unexercised[0] in EXERCISES.values()
    ):
        conditions.append("It is right on the steps that were seen, which leave an ending untried.")
    verdict: Verdict = "right-if" if conditions else "right"
    style = "".join(f", {text}," for text in main.suspicions.style)
    summary = f"{rule}{style} explains all {count:,} updates judged."
    if findings:
        verdict, summary = (
            "wrong",
            f"{sum(each.count for each in learners):,} updates were judged against {rule}.",
        )
    elif doubts:
        verdict, summary = (
            "inconclusive",
            f"{count:,} updates were seen, and they do not decide it.",
        )
    elif rule != claim.rule:
        verdict, summary = (
            "different-rule",
            f"this is {rule}, not {claim.rule}; it explains all {count:,} updates judged.",
        )
    others = sorted(
        {
            f"{table_name(each)} follows {rule_of(each)}"
            for each in learners
            if rule_of(each) != rule
        }
    )
    summary += f" Beside it, {', and '.join(others)}." if others else ""
    update, parameters = usual_update(main), main.parameters
    first = parameters.first
    gamma = abs(parameters.gamma) if main.reads_ahead else main.returns.gamma
    report = Report(
        verdict,
        rule,
        summary,
        alpha=_rounded((main.traces.step_size or first.step_size) if first else None),
        gamma=_rounded(gamma),
        schedule=parameters.schedule(),
        parameters={"table": table_name(main), **main.suspicions.parameters},
        findings=findings,
        formula=update.form.formula(),
        formula_place=update.form.site.place,
    )
    if findings:
        return report
    return replace(
        report,
        conditions=tuple(dict.fromkeys(conditions)),
        advice=tuple(advice(main)),
        not_exercised=unexercised,
        needed=tuple(dict.fromkeys(doubts)),
    )


def _doubts(main: Learner, alike: Sequence[Learner], claim: Claim) -> list[str]:
    if sum(each.count for each in alike) < FEWEST_UPDATES:
        return [_TOO_FEW]
    unwitnessed = {fault for each in alike for fault in each.suspicions.unwitnessed}
    if lurking := [
        f.message for f in unwitnessed if f.id not in _MAY_BE_HARMLESS and f is not ALPHA_SKIPPED
    ]:
        return [_LURKING.format(min(lurking))]
    if not main.reads_ahead and claim.rule == "monte-carlo":
        return [_UNVERIFIED_RETURNS] * all(each.returns.gamma is None for each in alike)
    if not main.matching.has_steps and all(each.moved is None for each in alike):
        return [_NOTHING_MOVED]
    return []


def _unexercised(
    main: Learner, exercised: set[str], untaken: Sequence[tuple[str, int]]
) -> tuple[str, ...]:
    lanes = main.experience.lanes.values()
    wanted = ["termination"] * main.reads_ahead
    if main.reads_ahead and any(lane.has_time_limit for lane in lanes):
        wanted.append("truncation")
    notes = [EXERCISES[what] for what in wanted if what not in exercised]
    if untaken:
        places = ", ".join(f"line {line} of {os.path.basename(file)}" for file, line in untaken)
        notes.append(f"A branch that feeds the update never ran: {places}.")
    return tuple(notes)


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.6g}")
