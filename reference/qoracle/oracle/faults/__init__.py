"""The registry: the classes of fault, and in the modules here every form of each, defined once."""

from dataclasses import dataclass

FAULT_CLASSES = {
    "episode-leak": "Something from one episode is learned from in the next.",
    "bootstraps-past-terminal": "Value is counted after the episode has terminated.",
    "truncation-as-terminal": "A time limit is treated as termination.",
    "last-step-dropped": "The step that ends an episode is not learned from.",
    "skipped-update": "A kind of step other than the last is never learned from.",
    "bootstrap-dropped": "The next state's value is left out on a step that did not end.",
    "wrong-state": "The update reads or writes the row of another state.",
    "action-timing": "The update uses an action other than the one that was played.",
    "reward-misplaced": "The target holds the wrong reward, or holds it in the wrong place.",
    "wrong-successor-operator": "The next row is summed up by something other than its maximum.",
    "incomplete-max": "The maximum does not range over exactly the next row.",
    "illegal-action": "The maximum ranges over the wrong set of legal actions.",
    "expectation-weights": "The weights of an expectation are wrong.",
    "update-arithmetic": "The old value, the target, α and γ are combined wrongly.",
    "storage": "The table does not keep what is written to it, cell by cell.",
    "stray-write": "The table is reset, rescaled or otherwise written by what is no update.",
    "not-finite": "An update writes NaN or an infinity.",
    "trace-decay": "Eligibility traces do not fade by γλ, or do not pass the error back.",
    "double-not-double": "A double method does not keep selecting and evaluating apart.",
    "target-network": "The bootstrap does not come from a refreshed copy of the table.",
    "n-step-discount": "An n-step return is discounted or flushed wrongly.",
    "error-clipping": "A target or a value is clipped.",
    "batch-axis": "A batch is reduced or broadcast along the wrong axis.",
    "stopping-rule": "A planner stops before it has kept its promise.",
    "action-selection": "The exploiting action is not a best one under the learner's own rule.",
    "exploration": "Random exploration can never draw some legal action.",
    "parameter-mismatch": "The rule is right, but α or γ is not the one claimed.",
    "unexplained": "A witnessed departure from the rule that no other class explains.",
}


@dataclass(frozen=True)
class Fault:
    """One form of a fault.

    Attributes:
        id: Its class, a key of `FAULT_CLASSES`.
        message: What the code does, as a finding's headline.
        clause: The id of the clause that it breaks.
        mend: What to change.
    """

    id: str
    message: str
    clause: str
    mend: str
