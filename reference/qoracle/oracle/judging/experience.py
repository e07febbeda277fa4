"""The steps that the environments gave, of which the latest are kept for updates to point to."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qoracle.oracle import records
from qoracle.oracle.evidence import Transition

if TYPE_CHECKING:
    from qoracle.oracle.judging.updates import Update

# More than an episode or a minibatch reaches back. Older steps are found by their content.
STEPS_KEPT = 10_000
# Past this many outcomes of one pair its rewards are noise, and are no longer told apart.
_KINDS_KEPT = 256


@dataclass(eq=False)
class Lane:
    """One environment.

    Attributes:
        is_gym: Otherwise it is a function that returns a reward and a flag, whose episodes may
            restart unseen and whose flag may stand for a time limit too.
        is_stock: It comes with the library, or is a probe, so what it pays are rewards.
        actions: How many it offers, where they are numbered from 0.
        model: Its `P`, where it publishes one.
        is_given_states: Its `step` takes a state, so it need not carry on from the last one.
    """

    is_gym: bool = False
    is_stock: bool = False
    is_given_states: bool = False
    has_time_limit: bool = False
    has_both_flags: bool = False
    actions: int | None = None
    model: Any = None
    observation: Hashable = None
    legal: Sequence[int] | None = None
    last: "Step | None" = None
    episode: "Episode | None" = None


@dataclass(eq=False, slots=True)
class Episode:
    """The learners that learned from it, and how much it has paid so far."""

    learners: set[object] = field(default_factory=set)
    total: float = 0.0
    last_reward: float = 0.0


@dataclass(slots=True, eq=False)
class Step(Transition):
    """A transition as the environment gave it. Its states are observations, which may be None.

    Attributes:
        before: The step before it on its lane, in whatever episode.
        age: How many steps of its episode came before it.
        restart: The observation of the reset that followed it, and the writes made before that.
        updates: Each learner's first update from it.
    """

    lane: Lane = field(default_factory=Lane)
    episode: Episode = field(default_factory=Episode)
    before: "Step | None" = None
    following: "Step | None" = None
    age: int = 0
    earned: float = 0.0
    legal: Sequence[int] | None = None
    next_legal: Sequence[int] | None = None
    remark: int = 0
    restart: tuple[Hashable, int] | None = None
    updates: "dict[object, Update | None]" = field(default_factory=dict)

    @property
    def previous(self) -> "Step | None":
        """The step before it in its episode."""
        return self.before if self.age else None

    @property
    def is_last(self) -> bool:
        """Whether its episode ended with it, by a flag or by a reset."""
        return self.terminated or self.truncated or self.restart is not None


class Experience:
    """Attributes:
    by_content: The latest step of each kind, under its observation and action.
    endings: How many episodes ended in each way, and after how many steps.
    on_leaving: Told of each step as it is forgotten.
    """

    def __init__(self) -> None:
        self.lanes: dict[int, Lane] = {}
        self.steps: dict[int, Step] = {}
        self.recent: deque[Step] = deque()
        self.by_content: dict[tuple[Hashable, Hashable], dict[Hashable, Step]] = {}
        self.endings: Counter[tuple[str, int]] = Counter()
        self.latest: Step | None = None
        self.episodes = self.longest = 0
        self.rewards_are_wrapped = False
        self.on_leaving: Callable[[Step], None] = lambda step: None
        self.setting = ""

    def add_step(self, record: Any) -> None:
        """Take a `STEP` record."""
        _, number, lane_number, action, reward, after, terminated, truncated, legal, remark = record
        lane = self.lanes[lane_number]
        last, episode = lane.last, lane.episode
        if episode is None or last is None:
            episode, age = Episode(), 0
            lane.episode = episode
            self.episodes += 1
        else:
            age = last.age + 1
        episode.total += reward
        episode.last_reward = reward
        state = lane.observation
        step = Step(
            number, state, action, reward, after, terminated, truncated, "step", self.setting,
            lane, episode, last, None, age, episode.total, lane.legal, legal, remark, None, {},
        )  # fmt: skip
        if age and last is not None:
            last.following = step
        lane.last = self.latest = self.steps[number] = step
        lane.observation, lane.legal = after, legal
        if age >= self.longest:
            self.longest = age + 1
        if terminated or truncated:
            self.endings["terminated" if terminated else "truncated", age + 1] += 1
            if not lane.is_gym:
                lane.episode = lane.observation = None
        if remark == records.WRAPPED_REWARD:
            self.rewards_are_wrapped = True
        if type(state) is int and lane.is_gym:
            kinds = self.by_content.setdefault((state, action), {})
            kinds[after, terminated, truncated, reward if len(kinds) < _KINDS_KEPT else None] = step
        self.recent.append(step)
        if len(self.recent) > STEPS_KEPT:
            self._forget(self.recent.popleft())

    def add_reset(self, record: Any, writes: int) -> None:
        """Take a `RESET` record."""
        _, number, observation, legal = record
        lane = self.lanes[number]
        last = lane.last
        if last is not None and (last.restart is None or lane.episode is None):
            if not last.is_last:
                self.endings["cut", last.age + 1] += 1
            last.restart = observation, writes
        lane.observation, lane.legal, lane.episode = observation, legal, None

    def _forget(self, step: Step) -> None:
        self.on_leaving(step)
        del self.steps[step.number]
        step.before = step.following = None
        step.updates = {}

    def count(self, ending: str) -> int:
        """How many episodes ended in one way: `terminated`, `truncated`, or `cut` by the script."""
        return sum(times for (kind, _), times in self.endings.items() if kind == ending)
