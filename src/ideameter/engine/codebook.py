"""Exporting a run's codebooks for people to edit."""

from ideameter.records.errors import InputError
from ideameter.records.storage import Location, Place
from ideameter.scoring.codebook import Codebook
from ideameter.scoring.codebook_file import HEADER, INSTRUCTIONS, codebook_rows
from ideameter.scoring.norms import CODEBOOKS, Norms, norms_folder
from ideameter.tables.excel import Sheet, write_workbook


def export_codebook(run: Place, output: Place) -> None:
    """Write the codebooks of a run, or of its norms, to a new Excel file that `score(codebook=...)` reads."""
    folder, destination = norms_folder(run), Location.of(output)
    norms = Norms.load(folder)
    if not destination.name.lower().endswith(".xlsx"):
        raise InputError(f"{destination}: the codebook is an Excel file. End its name with .xlsx.")
    if destination.exists():
        raise InputError(f"{destination}: the file exists and may hold edits. Choose another name after -o.")
    rows = (row for key in norms.items for row in codebook_rows(Codebook.load(folder / CODEBOOKS, key)))
    instructions = Sheet("How to edit", ["How to edit the codebook"], [[line] for line in INSTRUCTIONS])
    write_workbook(destination, [Sheet("Codebook", HEADER, rows), instructions])
