"""The `qoracle` command: finds the subcommands, and runs each under the same exit statuses."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from qoracle.cli.encoding import spell_out_unencodable
from qoracle.cli.exits import exit_statuses

_BUILT_IN = ("check", "solve", "grade", "learn", "vectors")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_BUILT_IN, *_registered()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if cmd_name in _BUILT_IN:
            command = import_module(f"qoracle.cli.{cmd_name}").command
        elif entry := _registered().get(cmd_name):
            command = entry.load()
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # `qoracle --help` prints from here, before any command is invoked.
        spell_out_unencodable()
        with exit_statuses():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with exit_statuses():
            return super().invoke(ctx)


def _registered() -> dict[str, Any]:
    """Commands from layers above this one, which it may not import."""
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group="qoracle.commands")}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qoracle")
def main() -> None:
    """Check Q-learning code against an exact, formally checked specification."""
    # Collecting the libraries' objects on the way out is a good part of a small command's time.
    atexit.register(gc.freeze)
