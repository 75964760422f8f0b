"""That the paper's recipe trains: XLM-R base with its own settings, on few enough SCTT ideas for a CPU.

IDEAMETER_DATA=... python -m benchmarks.originality_paper [--ideas N] [--epochs N]

It runs the loop of `train` in this process, without the checkpoints, each of which is over 4 GB.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.common import data_folder
from ideameter.core.study import Study
from ideameter.encoders.devices import best_device
from ideameter.models.originality.finetune.loop import Finetuner
from ideameter.models.originality.job import prepare
from ideameter.training.context import DistributedContext
from ideameter.training.kind import TrainingFiles


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ideas", type=int, default=100)
    parser.add_argument("--epochs", type=int, default=11)
    arguments = parser.parse_args()
    lines = (data_folder() / "sctt" / "train.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(lines[: arguments.ideas + 1]), encoding="utf-8")
        study = Study.load({"training": {"preset": "paper", "epochs": arguments.epochs}})
        job = prepare(TrainingFiles(sample), study)
    for epoch in Finetuner(job.recipe.finetuning, job.examples, DistributedContext(best_device())).epochs():
        print(
            f"epoch {epoch.epoch}: training MSE {epoch.training_mse:.3f}, validation MSE "
            f"{epoch.validation_mse:.3f}"
        )


if __name__ == "__main__":
    main()
