"""When a second run is steered, and what of it counts against the learner."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from qoracle.oracle.faults import Fault, endings
from qoracle.oracle.judging.experience import Experience
from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.verdict import rule_of, table_name
from qoracle.oracle.report import Finding

CAPPED_FIRST = (
    "A time limit would be taken for termination. That is right while the code's own step cap ends "
    "every episode before the environment's limit does."
)
_OF_ENDINGS = ("truncation-as-terminal", "bootstraps-past-terminal", "last-step-dropped")


class Steering(NamedTuple):
    """The sign of the rewards to pay, and which endings to force."""

    sign: int
    truncate: bool
    terminate: bool


def _questions(learner: Learner) -> set[str]:
    suspicions = learner.suspicions
    ids = suspicions.questions | {fault.id for fault in suspicions.unwitnessed}
    return ids - {fault.id for fault in suspicions.findings}


def steering_for(learners: Sequence[Learner], experience: Experience) -> Steering | None:
    """What would show the paths that the learner's own run did not take, if any would."""
    tied = [each for each in learners if each.matching.has_steps and each.reads_ahead]
    lanes = [lane for lane in experience.lanes.values() if lane.is_gym]
    if not tied or not lanes:
        return None
    questions = {question for each in tied for question in _questions(each)}
    seen = {what for each in tied for what in each.suspicions.exercised}
    has_limit = any(lane.has_time_limit for lane in lanes) or experience.count("truncated") > 0
    is_at_terminal = "last-step-dropped" in questions and any(lane.model for lane in lanes)
    terminate = not experience.count("terminated") or is_at_terminal
    if not questions and not terminate and (not has_limit or "truncation" in seen):
        return None
    floor = next((each for each in tied if each.maxima.floor is not None), None)
    is_floored = "incomplete-max" in questions and floor is not None and not floor.operators.minimum
    return Steering(-1 if is_floored else 1, has_limit, terminate)


def take_from_steered_run(
    learners: Sequence[Learner],
    steered: Sequence[Learner],
    untaken: Sequence[object],
    own: Experience,
) -> None:
    """Keep what the steered run shows of forced endings, and of what was suspected already.

    Code may tell a goal by its reward or by its state, so nothing else of that run is held to it.
    """
    for other in steered:
        same = [each for each in learners if table_name(each) == table_name(other)]
        learner = next(
            (each for each in same if rule_of(each) == rule_of(other)), next(iter(same), None)
        )
        if learner is None:
            continue
        questions, suspicions = _questions(learner), learner.suspicions
        suspicions.exercised |= other.suspicions.exercised & {"truncation"}
        if endings_note := [
            text for text in other.suspicions.conditions if "terminal mask" in text
        ]:
            suspicions.conditions |= dict.fromkeys(endings_note)
        if "action-timing" in questions and other.operators.rules:
            learner.operators.rules = other.operators.rules
        for fault, finding in other.suspicions.findings.items():
            ending = finding.witness.inputs.get("steered_ending")
            if (
                ending == "truncated"
                and own.count("cut") > 1
                and not own.count("truncated")
                and _is_capped(own)
            ):
                suspicions.conditions[CAPPED_FIRST] = None
            elif _counts(fault, ending, questions, bool(untaken), own) and not suspicions.has(
                fault.id
            ):
                suspicions.findings[fault] = _marked(finding, ending, own)


def _is_capped(own: Experience) -> bool:
    return own.endings["cut", own.longest] > 1


def _counts(
    fault: Fault, ending: str | None, questions: set[str], has_untaken: bool, own: Experience
) -> bool:
    if ending == "terminated" and not any(lane.model for lane in own.lanes.values()):
        # The state is not really terminal, and an untaken branch may be the one that knows that.
        return fault is endings.PAST_TERMINAL and not has_untaken
    return fault.id in questions or (ending is not None and fault.id in _OF_ENDINGS)


def _marked(finding: Finding, ending: str | None, own: Experience) -> Finding:
    witness, what = finding.witness, "run"
    note, is_met = "steered to pay other rewards", None
    if ending is not None:
        what = "a time limit" if ending == "truncated" else "a termination"
        is_met = own.count(ending) > 0
        note = (
            f"steered into {what}, which the script's own run {'also' if is_met else 'never'} met"
        )
    inputs = {name: value for name, value in witness.inputs.items() if name != "steered_ending"}
    inputs |= {"steered": True, "met_in_own_run": is_met}
    return replace(
        finding, witness=replace(witness, summary=f"{witness.summary} ({note})", inputs=inputs)
    )
