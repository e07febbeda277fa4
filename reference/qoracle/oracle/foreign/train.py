"""A `train` program as a Python function: it drives, and its requests are played on the probe."""

from typing import Any

from qoracle.oracle.foreign.messages import Message, Nonsense, read_index
from qoracle.oracle.foreign.mirror import Mirror
from qoracle.oracle.foreign.program import Program
from qoracle.oracle.inference.train import WatchedProbe
from qoracle.oracle.inference.updates import Floats

_OUTCOME = ("state", "reward", "terminated", "truncated")


class ShownTooSeldom(Exception):
    """Several steps' updates came as one, which would be misread if the table were watched."""


class Training:
    """`train(env)`. Each call has a process of its own, so nothing is carried over.

    Attributes:
        saw_updates: Some call watched the table as it changed.
    """

    def __init__(self, program: Program, *, watches: bool) -> None:
        self._program, self._watches = program, watches
        self.saw_updates = False

    def __call__(self, env: WatchedProbe) -> Floats:
        """The program's last table.

        Raises:
            ShownTooSeldom: The table is watched, and the program sends it only now and then.
        """
        try:
            with self._program.talking():
                table = self._serve(env)
        finally:
            self._program.end()
        self._program.digits.note(table)
        return table

    def _serve(self, env: Any) -> Floats:
        program = self._program
        states, actions = int(env.observation_space.n), int(env.action_space.n)
        program.send({"states": states, "actions": actions})
        mirror, was_reset = Mirror(states, actions), False
        while (op := (message := program.receive()).get("op")) != "done":
            if op not in ("reset", "step"):
                raise Nonsense('"op" must be "reset", "step" or "done"')
            mirror.take(message)
            if self._watches and mirror.table is not None:
                if mirror.misleads:
                    raise ShownTooSeldom
                self.saw_updates |= mirror.has_learned
                env.show_table(mirror.table)
                program.digits.note(mirror.table)
            if op == "reset":
                state, info = env.reset()
                answer, was_reset = Message(state=state), True
            elif was_reset:
                *outcome, info = env.step(read_index('"action"', message.get("action"), actions))
                answer = dict(zip(_OUTCOME, outcome, strict=True))
                mirror.step()
            else:
                raise Nonsense('it asked for a "step" before any "reset"')
            if program.greeting.get("masks"):
                answer["action_mask"] = info["action_mask"].tolist()
            program.send(answer)
        return mirror.last(message)
