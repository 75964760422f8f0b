# The questionnaire models of "Intelligent Assessment of Scientific Creativity by Integrating Data Augmentation and
# Pseudo-Labeling", on a simulated questionnaire for the example cohort:
#
#   ideameter demo -o demo-run
#   ideameter predict fit pipelines/simulated-questionnaire.csv --scores demo-run -o predictor \
#       --study pipelines/questionnaire-predictor.yaml
#
# For your own data, change the scales and labels, and delete data_note. The paper's grids are not in its text, so the
# default ones are used; they vary the settings that it names. scripts/compose_questionnaire.py made the questionnaire.
name: Example cohort
data_note: >-
  Simulated data. A script made up the questionnaire and planted its links to the model-written answers,
  so these figures say nothing about real children.

items:
  classroom: {}
  bicycle: {}
  planet: {}

predict:
  scales:
    curiosity:
      items: [cur1, cur2, cur3, cur4, cur5]
      reversed: [cur4]
      range: [1, 5]
    creative_self_efficacy:
      items: [cse1, cse2, cse3, cse4]
      reversed: [cse3]
      range: [1, 5]
    autonomy_support:
      items: [as1, as2, as3, as4]
      range: [1, 5]
    behavioural_control:
      items: [bc1, bc2, bc3, bc4]
      range: [1, 5]
    psychological_control:
      items: [pc1, pc2, pc3, pc4]
      range: [1, 5]
  labels:
    mother_education: [primary, secondary, bachelor, postgraduate]
    father_education: [primary, secondary, bachelor, postgraduate]
  missing: [-99]
  subgroups: [ses]

  # The paper's procedure, which is also the default.
  test_share: 0.2
  seed: 42
  folds: 5
  search: grid
  augment_to: 2000
  noise: 0.1
  # The paper also uses the labels of students' text and drawings, which share their source with the target.
  idea_labels: false
