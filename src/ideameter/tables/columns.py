from ideameter.records.study import Columns
from ideameter.tables.grid import Grid

_NAMES = {
    "student_id": ("student_id", "id", "participant", "subject"),
    "item": ("item", "task"),
    "response": ("response", "answer", "idea", "text"),
}


def find_columns(grid: Grid, columns: Columns) -> dict[str, int]:
    """Each role's column index."""
    header = [name.casefold() for name in grid.header]
    found = {}
    for role, given in columns:
        for name in (given,) if given else _NAMES.get(role, (role,)):
            if name.casefold() in header:
                found[role] = header.index(name.casefold())
                break
    return found


def clean_label(role: str, cell: str) -> str:
    """An id, item, school, language or the like in the one spelling that all files share."""
    return cell.strip()
