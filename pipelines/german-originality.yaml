# The recipe of "Automated Scoring of Scientific Creativity in German" (https://osf.io/aw95p).
#
#   ideameter train ratings.csv -o model --study pipelines/german-originality.yaml    the paper's best settings
#   ideameter tune  ratings.csv -o model --study pipelines/german-originality.yaml    the search that found them
#   ideameter evaluate model/split/test.csv --model model -o evaluation
#
# ratings.csv has a column `response`, and `score` or the raters' ratings. Give the paper's own question the
# item name `classroom`; other items keep the prompts of the file. A full run needs a GPU.
name: Originality of scientific ideas in German

defaults:
  language: de

items:
  classroom:
    prompt: Ein kreativer Grund für Temperaturveränderungen in einem Klassenzimmer ist

training:
  # XLM-R base on prompt and response, with a mean squared error.
  preset: paper
  learning_rate: 4.37e-6
  batch_size: 4
  epochs: 11
  search:
    method: optuna
    trials: 230
    learning_rate: [5.0e-7, 5.0e-2]
    batch_size: [4, 8, 16, 32]
    epochs: [10, 150]
