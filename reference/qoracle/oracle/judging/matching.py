"""Finding the step that an update learns from, and how the learner's keys stand to observations."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

from qoracle.oracle.judging.experience import Experience, Step
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.updates import Update

# A habit holds at nearly every step. The rest is left for a fault at each episode's start or end.
NEARLY_ALL = 0.9
# No n-step method looks further ahead. A longer span of rewards is a return or a running total.
LONGEST_WINDOW = 64


def share(flags: Iterable[bool]) -> float:
    """The fraction that are true, or 0 of none."""
    counts = Counter(flags)
    return counts[True] / (counts.total() or 1)


class Matching:
    """How one learner goes about its steps, as its first updates show.

    Attributes:
        has_steps: Its updates can be tied to an environment's steps.
        is_prompt: The first update after a step learns from that step.
        keys_are_observations: Its table is keyed by the very observations.
        action_keys: Its key for each action. None where actions cannot be compared.
        keys: Its key for each discrete observation, where it makes its own.
        lag: With no steps, how many updates later the next state is learned; -1 if one earlier.
        chain: The share of updates whose next state is learned at that lag.
    """

    def __init__(self, learner: object, experience: Experience, first: Sequence[Update]) -> None:
        self._learner, self._experience = learner, experience
        self.keys: dict[Hashable, Hashable] = {}
        self.keys_are_a_function = True
        fresh = [
            b
            for a, b in pairwise([None, *first])
            if b and b.latest and b.latest is not (a and a.latest)
        ]
        paid = [update for update in first if update.paid[0] is not None]
        is_paid = len(paid) > len(first) / 2
        anchored = [
            (u, step) for u in (paid if is_paid else fresh) if (step := u.paid[0] or u.latest)
        ]
        timely = [(update, update.latest) for update in fresh if update.latest]
        self.is_prompt = (
            max(
                share(u.paid[1] is step for u, step in timely if is_paid and u.paid[0] is u.paid[1])
                * is_paid,
                share(u.state in (step.state, step.next_state) for u, step in timely),
                _steadiness((step.action, u.action) for u, step in timely)
                * _varies(u.action for u in fresh),
            )
            >= NEARLY_ALL
        )
        if self.is_prompt and len(fresh) > len(first) / 20:
            anchored = max(
                anchored, timely, key=lambda pairs: share(u.action == s.action for u, s in pairs)
            )
        known = share(_best_account(u, self._alike(u)) is not None for u in first) >= NEARLY_ALL
        meets = share(_meets(*pair) for pair in anchored) >= NEARLY_ALL
        is_gym = any(lane.is_gym for lane in experience.lanes.values())
        self.keys_are_observations = known or (meets and (is_gym or is_paid))
        self.is_transposed = (
            not self.keys_are_observations
            and share((u.state, u.action) == (step.action, step.state) for u, step in anchored)
            >= NEARLY_ALL
        )
        self.action_keys = {} if known and not is_paid else _action_keys(anchored)
        self.action_keys = {} if known and self.action_keys is None else self.action_keys
        self.has_steps = known or is_paid or (self.is_prompt and is_gym)
        if not is_gym and self.action_keys is None:
            self.has_steps = self.has_steps and self.is_prompt
        self.lag, self.chain = _chain(first)

    def key_of(self, observation: Hashable) -> Hashable:
        """The learner's key for an observation, or None where that is not known."""
        if self.keys_are_observations:
            return observation
        return self.keys.get(observation) if self.keys_are_a_function else None

    def action_key(self, step: Step) -> Hashable:
        """The learner's key for the action that was played, or None where that is not known."""
        if self.action_keys is None:
            return None
        return self.action_keys.get(step.action) if self.action_keys else step.action

    def state_key(self, step: Step) -> Hashable:
        """The learner's key for the state in which a step was taken, or None."""
        if self.keys_are_observations and step.state is not None:
            return step.state
        if (own := step.updates.get(self._learner)) is not None:
            return own.state
        previous = step.previous
        earlier = previous and previous.updates.get(self._learner)
        if earlier and earlier.last is previous and earlier.read is not None:
            return earlier.read.state
        return None

    def step_of(self, update: Update) -> Step | None:
        """The step with the update's state and action. Its reward's origin is the best clue."""
        (paid, last_paid), latest, learner = update.paid, update.latest, self._learner
        is_due = latest is not None and learner not in latest.updates
        if (
            paid is not None
            and learner not in paid.updates
            and self._fits(update, paid, paid is last_paid)
        ):
            return paid
        is_due = is_due and self.is_prompt
        fits_latest = is_due and latest is not None and self._fits(update, latest, True)
        if fits_latest and latest and self.state_key(latest) is not None:
            return latest
        if paid is not None and self._fits(update, paid, paid is last_paid):
            return paid
        if fits_latest or not self.keys_are_observations:
            return latest if fits_latest else None
        if is_due:
            return None
        unlearned = _best_account(update, self._unlearned(update))
        if (
            unlearned is None
            and paid is None
            and latest
            and update.next_state in (None, latest.next_state)
        ):
            # The rewards of a window have lost their notes, if it ends at the latest step.
            unlearned = next(
                (
                    s
                    for s in self._unlearned(update)
                    if s.episode is latest.episode and self.has_cell_of(update, s)
                ),
                None,
            )
            if unlearned is not None and not _best_account(update, self._alike(update)):
                return unlearned
            unlearned = None
        if paid is not None and paid is last_paid and (unlearned or learner not in paid.updates):
            return unlearned
        if unlearned is not None and _accounts_for(update, unlearned) == (True, True, True):
            return unlearned
        return _best_account(update, [*filter(None, [unlearned]), *self._alike(update)])

    def has_cell_of(self, update: Update, step: Step) -> bool:
        """Whether an update is written to a step's state and action, where their keys are known."""
        return self.state_key(step) in (None, update.state) and self.action_key(step) in (
            None,
            update.action,
        )

    def _fits(self, update: Update, step: Step, with_next: bool) -> bool:
        if not self.has_cell_of(update, step):
            return False
        if not with_next or not self.keys_are_observations or not update.discount:
            return True
        return update.next_state in (None, step.next_state)

    def _alike(self, update: Update) -> Iterable[Step]:
        kinds = self._experience.by_content.get((update.state, update.action), {})
        same = update.discount and kinds.get(
            (update.next_state, False, False, round(update.reward, 9))
        )
        return [same] if same else kinds.values()

    def _unlearned(self, update: Update) -> Iterable[Step]:
        """The latest steps on every lane that this learner has not learned from, oldest first."""
        now, steps = update.latest.number if update.latest else 0, self._experience.steps
        recent = (steps.get(number) for number in range(now - LONGEST_WINDOW + 1, now + 1))
        return (step for step in recent if step and self._learner not in step.updates)

    def note_key(self, observation: Hashable, key: Hashable) -> None:
        """Remember the key that the learner made of a discrete observation."""
        if type(observation) is int and self.keys.setdefault(observation, key) != key:
            self.keys_are_a_function = False


def _best_account(update: Update, steps: Iterable[Step]) -> Step | None:
    """Of the steps with an update's state, action and next state, the first to explain it best."""
    cell, after = (update.state, update.action), update.next_state
    alike = [s for s in steps if (s.state, s.action) == cell and after in (None, s.next_state)]
    return max(alike, key=lambda step: _accounts_for(update, step), default=None)


def _accounts_for(update: Update, step: Step) -> tuple[bool, bool, bool]:
    """Whether a step's termination explains the bootstrap, its reward the reward, its end both."""
    bootstraps = bool(update.discount)
    ends = step.terminated or step.truncated
    return (
        step.terminated != bootstraps,
        is_close(step.reward, update.reward),
        ends != bootstraps or bootstraps,
    )


def _meets(update: Update, step: Step) -> bool:
    """Whether an update is keyed by a step's observations, rightly placed or not."""
    if step.state is None:
        return update.next_state in (None, step.next_state) or update.state == step.next_state
    return update.state in (step.state, step.next_state) or update.next_state == step.next_state


def _varies(values: Iterable[Hashable]) -> bool:
    counts = Counter(values)
    return bool(counts) and max(counts.values()) < NEARLY_ALL * counts.total()


def _majorities(pairs: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, tuple[Hashable, int]]:
    seen: defaultdict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for first, second in pairs:
        seen[first][second] += 1
    return {first: counts.most_common(1)[0] for first, counts in seen.items()}


def _steadiness(pairs: Iterable[tuple[Hashable, Hashable]]) -> float:
    """How nearly the second of each pair is a function of the first, where firsts repeat."""
    listed = list(pairs)
    usual = _majorities(listed)
    if len(usual) > len(listed) / 4:
        return 0.0
    return sum(times for _, times in usual.values()) / (len(listed) or 1)


def _action_keys(anchored: Sequence[tuple[Update, Step]]) -> dict[Hashable, Hashable] | None:
    """Empty where the keys are the actions themselves."""
    pairs = [(step.action, update.action) for update, step in anchored]
    usual = {action: key for action, (key, _) in _majorities(pairs).items()}
    is_same = share(action == key for action, key in pairs)
    if is_same >= NEARLY_ALL:
        return {}
    if _steadiness(pairs) >= NEARLY_ALL and len(set(usual.values())) == len(usual):
        return usual
    if _are_actions_of_neighbours(anchored):
        return {}
    # Faults keep the keys among the environment's own actions, and often get them right.
    is_gym = all(step.lane.actions for _, step in anchored)
    return (
        {}
        if is_gym and is_same > 1 / 4 and all(type(key) is int and key >= 0 for _, key in pairs)
        else None
    )


def _are_actions_of_neighbours(anchored: Sequence[tuple[Update, Step]]) -> bool:
    """Whether the keys are the actions that were played one step later, or one step earlier."""
    later = [(u, s.following) for u, s in anchored if s.following and s.following.age]
    earlier = [(u, s.before) for u, s in anchored if s.before and s.age]
    return any(
        share(update.action == step.action for update, step in pairs) >= NEARLY_ALL
        for pairs in (later, earlier)
    )


def _chain(first: Sequence[Update]) -> tuple[int, float]:
    """Two players take turns, so the lag may be 2; a backward pass has -1."""
    looking = [(at, update.next_state) for at, update in enumerate(first) if update.discount]
    moving = [(at, state) for at, state in looking if state != first[at].state] or looking

    def linked(lag: int) -> float:
        return share(
            0 <= at + lag < len(first) and first[at + lag].state == state for at, state in moving
        )

    lag = max((1, -1, 2, 3, 4), key=linked)
    return lag, linked(lag)
