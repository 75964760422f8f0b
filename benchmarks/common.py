"""What the benchmarks share."""

import os
import sys
from pathlib import Path


def data_folder():
    folder = os.environ.get("IDEAMETER_DATA")
    if not folder:
        sys.exit("Set IDEAMETER_DATA to the folder of published data sets (see docs/benchmarks.md).")
    return Path(folder)
