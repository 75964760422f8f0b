"""The settings under which this package uses Ray Data."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ray.data import DataContext


@contextmanager
def quiet_data() -> Iterator[DataContext]:
    """Silence Ray Data for the block, and give its settings. The caller's come back afterwards."""
    context = DataContext.get_current().copy()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with DataContext.current(context), warnings.catch_warnings():
            # This Ray offers no other way to bound retries, or to mix actors with and without a GPU.
            warnings.filterwarnings("ignore", "`ray_remote_args(_fn)?` is deprecated")
            # A source may hold its records, as that of the ideas that people rated does.
            warnings.filterwarnings("ignore", "The serialized size of your read function")
            yield context
    finally:
        logger.setLevel(level)
