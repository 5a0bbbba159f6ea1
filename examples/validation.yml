title: Validation in women of a model for death by 1992 that was developed in men
data: women.csv
outcome: {column: death, label: death by 1992}
unit: [woman, women]
about:
  source: >-
    We studied the women who smoked in the NHANES I Epidemiologic Follow-up Study of the US National Center for Health
    Statistics, in the extract prepared by Hernán and Robins. The model had been fitted to the men of the same study.
  eligibility: Everyone was alive in 1982, so risks are conditional on survival until then.
labels: {age: age (years)}
characteristics: [age, cigarettes_per_day]
predictions:
  - {name: men’s model, column: risk, scale: probability}
calibrators: [intercept]
threshold: 0.2
report: {aim: validation, displays: 6}
