"""That the paper's recipe trains: XLM-R base with its own settings, on few enough SCTT ideas for a CPU.

IDEAMETER_DATA=... python benchmarks/originality_paper.py [--ideas N] [--epochs N]
"""

import argparse
import tempfile
from pathlib import Path

from common import data_folder

import ideameter


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ideas", type=int, default=300)
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()
    lines = (data_folder() / "sctt" / "train.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(lines[: arguments.ideas + 1]), encoding="utf-8")
        card = ideameter.train(sample, Path(folder, "model"), preset="paper", epochs=arguments.epochs)
    for epoch in card.history:
        print(
            f"epoch {epoch.epoch}: training MSE {epoch.training_mse:.3f}, validation MSE "
            f"{epoch.validation_mse:.3f}"
        )


if __name__ == "__main__":
    main()
