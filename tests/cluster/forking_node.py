"""Start a node as `node_tools.py worker` does, but with forked workers."""

import sys
from contextlib import nullcontext

from benchmarks.node_tools import worker
from tests.forked_workers import FOR_SCORING, forked_workers

if __name__ == "__main__":
    with forked_workers(nullcontext(), FOR_SCORING):
        worker(*sys.argv[1:])
