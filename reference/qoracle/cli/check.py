"""`qoracle check`."""

import json
import os
import sys
from typing import Any

import click

from qoracle.cli.options import json_option
from qoracle.oracle.claim import DEEP_RULES, TABULAR_RULES
from qoracle.oracle.guard import DEFAULT_TIMEOUT
from qoracle.oracle.kinds import KINDS
from qoracle.text import printable_lines
from qoracle_spec.errors import InputError

_RULES = ", ".join(TABULAR_RULES + DEEP_RULES)


class _Check(click.Command):
    """Only the words after -- are a script's arguments, and click would not tell them apart."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["script arguments"] = tuple(args[end + 1 :])
        return super().parse_args(ctx, args[:end])


@click.command(
    "check", cls=_Check, short_help="Is this code Q-learning? If not, what is wrong with it?"
)
@click.argument("subjects", metavar="[SUBJECT]... [-- ARGS]", nargs=-1)
@click.option(
    "--as",
    "kind",
    type=click.Choice(list(KINDS)),
    help="How the function is called. By default it follows from the signature.",
)
@click.option("--rule", default="q-learning", help=f"What the code claims to be: {_RULES}.")
@click.option("--alpha", metavar="A", help="The claimed step size. By default it is inferred.")
@click.option("--gamma", metavar="G", help="The claimed discount. By default it is inferred.")
@click.option("--tolerance", metavar="T", help="How close to V* a planner promises to come.")
@click.option("--table", metavar="FILE", help="The table at the end of a log.")
@click.option("--watch", metavar="NAME", help="A script's table, where it has several.")
@click.option("--exec", "command", metavar="COMMAND", help="A program in any language.")
@click.option("--python", metavar="PATH", help="The interpreter that runs the subject.")
@click.option("--keep", metavar="FOLDER", help="Copy there the files that the subject saved.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help=f"The time that the subject may take; {DEFAULT_TIMEOUT:g} for a function.",
)
@json_option
def command(subjects: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Is this code Q-learning? If not, what is wrong with it, and where?

    SUBJECT is file.py:name, package.module:name, a script, a notebook or a log. Words after -- are
    a script's arguments. The exit status is 0 for right and right-if, 1 for wrong and
    different-rule, and 3 for inconclusive and crashed. Of several subjects, it is 1 if any would
    give 1, and else 3 if any would give 3.
    """
    from qoracle.oracle.check import check

    args = click.get_current_context().meta["script arguments"]
    if len(subjects) < 2:
        report = check(*subjects, args=args, **options)
        click.echo(json.dumps(report.to_json()) if as_json else str(report))
        sys.exit(report.exit_status)
    for subject in subjects:
        if ":" not in subject and not os.path.exists(subject):
            raise InputError(f"{subject}: there is no such file; a script's arguments go after --")
    reports = [(subject, check(subject, args=args, **options)) for subject in subjects]
    if as_json:
        listed = [{"subject": subject, **report.to_json()} for subject, report in reports]
        click.echo(json.dumps({"reports": listed}))
    else:
        click.echo("\n\n".join(f"== {printable_lines(name)}\n{each}" for name, each in reports))
    statuses = {report.exit_status for _, report in reports}
    sys.exit(1 if 1 in statuses else max(statuses))
