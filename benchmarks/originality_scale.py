"""Time and memory of the kernel regression on simulated vectors: one large item, then many rows.

python -m benchmarks.originality_scale
"""

import resource
import time

import numpy as np

from ideameter.models.originality.gp.gaussian_process import KernelRegression
from ideameter.models.originality.gp.inputs import RegressionInputs

for rows, items in ((15_000, 1), (100_000, 50)):
    random = np.random.default_rng(0)
    views = [random.standard_normal((rows, 384), np.float32).astype(np.float16) for _ in range(2)]
    texts = [" ".join(f"{word:x}" for word in own) for own in random.zipf(1.3, (rows, 12)).tolist()]
    scores = (views[0][:, 0] + random.normal(size=rows)) / 2**0.5
    began = time.perf_counter()
    KernelRegression().fit(RegressionInputs(np.arange(rows) % items, texts, views), scores, np.ones(rows))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{rows:,} simulated ideas of {items} items: {time.perf_counter() - began:.0f} s, {gigabytes:.1f} GB"
    )
