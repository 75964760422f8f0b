"""`ideameter sheets print`."""

import argparse

import ideameter
from ideameter.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, "print", "write each student's answer sheets to a PDF", _print)
    parser.add_argument(
        "roster",
        metavar="ROSTER",
        nargs="?",
        help="a table with student_id, and perhaps school, wave, form and language (default: sheets.roster)",
    )
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="a new .pdf file")
    parser.add_argument(
        "--item", action="append", default=[], help="print only this item of the study; may be repeated"
    )


def _print(arguments: argparse.Namespace) -> None:
    pages = ideameter.print_sheets(
        arguments.roster, arguments.output, study=arguments.study, items=arguments.item
    )
    print(
        f"Wrote {pages:,} page{'s' * (pages != 1)} to {arguments.output}. "
        "Each is for one student only: print them, and do not photocopy one for others."
    )
