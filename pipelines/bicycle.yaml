# The bicycle task on paper: children improve a printed bicycle by drawing on it and writing beside it.
#
#   ideameter sheets print pipelines/bicycle-roster.csv --study pipelines/bicycle.yaml -o sheets.pdf
#   ideameter score scans/ --study pipelines/bicycle.yaml -o run
#
# The paper's two models. The example's categorised ideas are model-written; labelled/ holds your own boxes round drawings.
#
#   ideameter train pipelines/bicycle-categories.csv --study pipelines/bicycle.yaml -o categories
#   ideameter sheets train labelled/ scans/ --study pipelines/bicycle.yaml --model categories -o drawings
#   ideameter score scans/ --study pipelines/bicycle.yaml --model categories --model drawings -o run-with-models
#
# The roster's students are made up. With `sheets: {roster: FILE}`, a run also lists the pages that never came back.
name: Improve the bicycle

defaults:
  language: en

items:
  bicycle:
    prompt:
      en: >-
        How could this bicycle be more useful and more beautiful? Draw your ideas on it,
        and write beside each one what it is. Think of as many as you can.
      de: >-
        Wie könnte dieses Fahrrad nützlicher und schöner werden? Zeichne deine Ideen ein
        und schreibe jeweils daneben, was es ist. Finde so viele wie möglich.
      zh: 怎样让这辆自行车更实用、更美观？请把你的想法画在图上，并在旁边写出它是什么。想法越多越好。
    figure: bicycle
