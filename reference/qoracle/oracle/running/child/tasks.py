"""The tasks that record nothing."""

from __future__ import annotations

from typing import Any

from .channel import Channel
from .program import Program


def run_plainly(program: Program, _channel: Channel, _options: Any) -> None:
    """Run the script or the notebook."""
    program.run()
