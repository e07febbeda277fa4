"""An `update` program as a Python function."""

from typing import Any

from qoracle.oracle.foreign.messages import Nonsense, apply_changes, read_table
from qoracle.oracle.foreign.program import Program
from qoracle.oracle.inference.updates import Floats
from qoracle.oracle.kinds import KINDS

_SCALARS = KINDS["update"].parameters[1:]


def update_by(program: Program, q: Floats, *scalars: Any) -> Floats:
    """The table after the program's update. One process answers call after call."""
    request = dict(zip(("states", "actions", *_SCALARS), (*q.shape, *scalars), strict=True))
    with program.talking():
        program.send(request | {"q": q.tolist()})
        answer = program.receive()
        if "q" in answer:
            q = read_table(answer["q"], q.shape)
        elif "changes" in answer:
            apply_changes(answer["changes"], q)
        else:
            raise Nonsense('its answer has neither "q" nor "changes"')
    program.digits.note(q)
    return q
