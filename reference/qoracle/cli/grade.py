"""`qoracle grade`."""

import json
import sys
from typing import Any

import click

from qoracle.cli.options import env_arg_option, gamma_option, json_option, layout_option


@click.command("grade")
@click.argument("table")
@click.option("--model", required=True, metavar="MODEL", help="A file, gym:ID or example:NAME.")
@gamma_option
@click.option("--tolerance", metavar="T", help="Also fail if the value error is above T.")
@click.option(
    "--as",
    "kind",
    type=click.Choice(["q", "v", "policy"], case_sensitive=False),
    help="What the table holds, where it could be more than one of these.",
)
@click.option("--key", metavar="NAME", help="The entry to grade, in a .npz or a saved dict.")
@click.option(
    "--actions",
    metavar="NAME,...",
    help="The table's names for the model's actions, in the model's order.",
)
@click.option(
    "--mask/--no-mask",
    default=None,
    help="Whether the policy keeps to the environment's action mask. [default: as the table shows]",
)
@click.option("--all", "every_state", is_flag=True, help="Show every wrong state.")
@click.option("--plot", metavar="FILE", help="Draw the errors and the policy: .png, .svg or .pdf.")
@env_arg_option
@layout_option
@json_option
def command(
    table: str,
    model: str,
    actions: str | None,
    every_state: bool,
    plot: str | None,
    env_args: dict[str, Any],
    layout: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure how far a table is from Q*, and what its greedy policy loses.

    TABLE holds Q-values, state values or a policy, as CSV, JSON, .npy, .npz or pickle. The exit
    status is 1 if the policy is not optimal, or if the value error is above --tolerance.
    """
    from qoracle.formats.load import load
    from qoracle.grading.grade import grade
    from qoracle.grading.report import grade_json, terminal_lines
    from qoracle.planning.progress import showing_progress
    from qoracle.plotting.figure import check_plot_path
    from qoracle.plotting.grade import plot_grade

    if plot is not None:
        check_plot_path(plot, inputs=(table, model))
    with showing_progress():
        mdp = load(model, env_args=env_args, layout=layout)
        result = grade(table, mdp, actions=actions.split(",") if actions else (), **options)
    if plot is not None:
        plot_grade(result, mdp, plot)
    if as_json:
        click.echo(json.dumps(grade_json(result)))
    else:
        click.echo("\n".join(terminal_lines(result, every_state)))
    sys.exit(0 if result.passed else 1)
