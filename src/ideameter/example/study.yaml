name: Example cohort
data_note: >-
  Model-written example data. The students, schools and answers are made up,
  so these figures say nothing about real children.
items:
  classroom:
    prompt:
      en: >-
        A classroom averaged 18 °C nineteen years ago and averages 22 °C today.
        Give as many reasons as you can why it is 4 °C warmer.
      de: >-
        In einem Klassenzimmer waren es vor 19 Jahren im Mittel 18 °C, heute sind es 22 °C.
        Nenne möglichst viele Gründe, warum es 4 °C wärmer ist.
      zh: 一间教室19年前的平均温度是18℃，现在是22℃。请尽量多地写出温度升高4℃的原因。
  bicycle:
    prompt:
      en: How would you make an ordinary bicycle more useful and more beautiful?
      de: Wie würdest du ein gewöhnliches Fahrrad nützlicher und schöner machen?
      zh: 你会怎样改进一辆普通的自行车，让它更实用、更美观？
  planet:
    prompt:
      en: Your spaceship is orbiting a planet. Which scientific questions would you study?
      de: Dein Raumschiff umkreist einen Planeten. Welche wissenschaftlichen Fragen würdest du erforschen?
      zh: 你乘坐的宇宙飞船正绕着一颗行星飞行。你想研究哪些科学问题？
