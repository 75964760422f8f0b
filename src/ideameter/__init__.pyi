# The public names. Editors and mypy follow these imports, and `__init__.py` makes each on first use.

from ideameter.api.augment_sheets import augment_sheets as augment_sheets
from ideameter.api.check import check as check
from ideameter.api.codebook import export_codebook as export_codebook
from ideameter.api.compare import compare as compare
from ideameter.api.demo import demo as demo
from ideameter.api.evaluate import evaluate as evaluate
from ideameter.api.fit_ratings import fit_ratings as fit_ratings
from ideameter.api.pick_ratings import pick_ratings as pick_ratings
from ideameter.api.plan_ratings import plan_ratings as plan_ratings
from ideameter.api.predict import apply_predictor as apply_predictor
from ideameter.api.predict import fit_predictor as fit_predictor
from ideameter.api.print_sheets import print_sheets as print_sheets
from ideameter.api.read_sheets import read_sheets as read_sheets
from ideameter.api.review import apply_review as apply_review
from ideameter.api.review import export_review as export_review
from ideameter.api.review import forget as forget
from ideameter.api.school_reports import school_reports as school_reports
from ideameter.api.score import score as score
from ideameter.api.serve import serve as serve
from ideameter.api.serve import serving as serving
from ideameter.api.tables import to_dataset as to_dataset
from ideameter.api.train import train as train
from ideameter.api.train import train_sheets as train_sheets
from ideameter.api.train import tune as tune
from ideameter.app.serving import review_run as review_run
from ideameter.app.serving import reviewing as reviewing
from ideameter.app.serving import serve_app as serve_app
from ideameter.app.serving import serving_app as serving_app
from ideameter.cli.main import main as main
from ideameter.core.errors import InputError as InputError
from ideameter.core.errors import RunError as RunError
from ideameter.core.study import Study as Study
from ideameter.pipeline.run import Run as Run

__version__: str
