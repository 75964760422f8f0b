# The Scientific Creative Thinking Test (Beaty et al. 2026; osf.io/439zs).
#
#   ideameter score answers.csv --study pipelines/sctt.yaml -o run
#
# answers.csv has the columns student_id, item and response, or a row a student with lake_1, lake_2 and so on.
# Add a column `prompt` with your wording, so that copies of it are set aside. Sittings that cap the number of
# answers are not comparable with open ones: tell them apart in a column `form`.
name: Scientific Creative Thinking Test

defaults:
  language: en

scoring:
  # The test gives each idea a box of its own.
  split: false

items:
  # Research questions
  communicate: {}
  jungle: {}
  ocean: {}
  planet: {}
  robot: {}
  # Hypotheses
  dogs: {}
  holes: {}
  lake: {}
  sing: {}
  stars: {}
  # Experiments
  birds: {}
  flower: {}
  friendly: {}
  humor: {}
  mind: {}
