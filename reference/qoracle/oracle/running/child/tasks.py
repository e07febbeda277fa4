"""The tasks that record nothing."""

from __future__ import annotations

from typing import Any, Callable

from .channel import Channel
from .program import BadInput, Program
from .values import packed, unpacked


def run_plainly(program: Program, _channel: Channel, _options: Any) -> None:
    """Run the script or the notebook."""
    program.run()


def answer_calls(program: Program, channel: Channel, _options: Any) -> None:
    """Describe the function, and then call it with whatever arrives, until None does."""
    function = program.function()
    channel.send(outline(function))
    while (request := channel.receive()) is not None:
        arrays: list[Any] = []
        try:
            args, named = unpacked(request, arrays)
        except ImportError:
            raise BadInput(
                "the function is called with arrays, and its Python lacks NumPy"
            ) from None
        try:
            with program.guarded():
                result = packed(function(*args, **named))
        except BaseException as error:
            if channel.is_forked:
                raise
            channel.send((program.described(error), None, list(map(packed, arrays))))
        else:
            channel.send((None, result, list(map(packed, arrays))))


def outline(function: Callable[..., Any]) -> tuple[str, list[Any], str | None]:
    """Its name, its parameters and its result's annotation. Defaults and annotations are text."""
    import inspect

    def text(value: Any, show: Callable[[Any], str]) -> str | None:
        return None if value is inspect.Parameter.empty else show(value)

    name = str(getattr(function, "__name__", "the function"))
    try:
        signature = inspect.signature(function)
    except ValueError:
        raise BadInput(f"{name} does not say what its parameters are") from None
    annotation = inspect.formatannotation
    parameters = [
        (each.name, each.kind.name, text(each.default, repr), text(each.annotation, annotation))
        for each in signature.parameters.values()
    ]
    return name, parameters, text(signature.return_annotation, annotation)
