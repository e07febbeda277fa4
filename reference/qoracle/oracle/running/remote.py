"""A function that lives in the subject's interpreter, and is called from ours."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any

from qoracle.oracle.guard import Crash, Guard, InternalError, too_late
from qoracle.oracle.running.child.values import packed, unpacked
from qoracle.oracle.running.process import Child, started
from qoracle.oracle.running.subject import Setup, Subject
from qoracle_spec.errors import InputError

_TASK = "running.child.tasks:answer_calls"
# An idle child needs only to be scheduled.
_SECONDS_TO_LEAVE = 1.0


@dataclass(frozen=True, repr=False)
class _Shown:
    """A default or an annotation that stays in the child, and prints as it does there."""

    text: str

    def __repr__(self) -> str:
        return self.text


class RemoteFunction:
    """Raises `Crash` for whatever goes wrong in a call, and `InternalError` for our own faults."""

    def __init__(self, subject: Subject, setup: Setup, guard: Guard) -> None:
        self._subject, self._setup, self._guard = subject, setup, guard
        self._stack = ExitStack()
        self._child: Child | None = None
        self._last_traceback: str | None = None

    def __call__(self, *args: Any, **named: Any) -> Any:
        arrays: list[Any] = []
        request = packed((args, named), arrays)
        try:
            failure, result, afterwards = self._answer(self._child or self.start(), request)
        except InputError as error:
            self.close()
            raise Crash(str(error)) from None
        for array, changed in zip(arrays, map(unpacked, afterwards), strict=True):
            if array.flags.writeable and array.shape == changed.shape:
                array[...] = changed
        if failure:
            raise Crash(*failure)
        return unpacked(result)

    def start(self) -> Child:
        """Import the function in a new child, and take on its name and its signature."""
        if self._guard.is_spent:
            raise Crash(too_late(self._guard.seconds), self._last_traceback)
        with self._guard.paused():
            run = started(self._subject, _TASK, None, self._setup, self._guard.left)
            self._child = child = self._stack.enter_context(run)
        self.__name__, parameters, returns = self._answer(child, None)
        self.__signature__ = signature_of(parameters, returns)
        return child

    def close(self) -> None:
        """End the child, if there is one."""
        child, self._child = self._child, None
        with self._guard.paused(), self._stack:
            if child is not None and child.ending is None and self._setup.keep is not None:
                # Ending as Python does writes out the files that it left open.
                child.allow(_SECONDS_TO_LEAVE)
                child.send(None)
                list(child)

    def _answer(self, child: Child, request: Any) -> Any:
        with self._guard.timed():
            child.allow(self._guard.left)
            if request is not None:
                child.send(request)
            for message in child:
                return message
        ending = child.ending
        assert ending is not None
        self.close()
        if ending.kind == "internal":
            raise InternalError(ending.summary, ending.traceback)
        self._last_traceback = ending.traceback
        is_late = ending.kind == "timed-out"
        raise Crash(too_late(self._guard.seconds) if is_late else ending.summary, ending.traceback)


def signature_of(parameters: list[Any], returns: str | None) -> Signature:
    """The signature that `child.tasks.outline` describes."""

    def shown(text: str | None) -> Any:
        return Parameter.empty if text is None else _Shown(text)

    made = [
        Parameter(name, getattr(Parameter, kind), default=shown(default), annotation=shown(note))
        for name, kind, default, note in parameters
    ]
    return Signature(made, return_annotation=shown(returns))


@contextmanager
def remote_function(subject: Subject, setup: Setup, guard: Guard) -> Iterator[RemoteFunction]:
    """The function, which has the guard's time. Importing it may raise `Crash` or `InputError`."""
    function = RemoteFunction(subject, setup, guard)
    interrupts, guard.interrupts = guard.interrupts, False
    try:
        function.start()
        yield function
    finally:
        guard.interrupts = interrupts
        function.close()
