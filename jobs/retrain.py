"""Train an originality model as a Ray job. It takes the arguments of `ideameter train`.

    ray job submit --working-dir jobs -- python retrain.py s3://bucket/ratings.csv -o s3://bucket/models/next

Every node has to reach the output, so give a URI or a shared folder. Submitting the job again continues it.
"""

import sys

from ideameter.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", "--address", "auto", *sys.argv[1:]]))
