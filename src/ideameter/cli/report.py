"""`ideameter report`."""

import argparse

import ideameter
from ideameter.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, "report", "write each school a report with its own students only", _report)
    parser.add_argument("folder", metavar="RUN", help="the folder of a finished run")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="gets a folder for each school")
    parser.add_argument(
        "--school", action="append", metavar="NAME", help="only this school; may be repeated (default: all)"
    )


def _report(arguments: argparse.Namespace) -> None:
    ideameter.school_reports(arguments.folder, arguments.output, arguments.school, arguments.study)
