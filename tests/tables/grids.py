from ideameter.records.storage import Location
from ideameter.records.study import Study
from ideameter.tables.grid import open_grid


def read_grid(path):
    return open_grid(Location.of(path), Study())
