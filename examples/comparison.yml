title: Gradient boosting against a regression on age and sex for death by 1992 in smokers
data: ../data/nhefs_mortality.csv
outcome: {column: death, label: death by 1992}
about:
  source: >-
    We studied smokers in the NHANES I Epidemiologic Follow-up Study of the US National Center for Health Statistics,
    in the extract prepared by Hernán and Robins. Predictors were recorded in 1971.
  eligibility: Everyone was alive in 1982, so risks are conditional on survival until then.
predictors: [age, sex, weight_kg, cholesterol, cigarettes_per_day, years_smoked, heart_medication]
labels: {age: age (years), weight_kg: weight (kg), cholesterol: serum cholesterol (mg/dL)}
models:
  - {kind: regression, predictors: [age, sex]}
  - gradient_boosting
calibrators: []
threshold: 0.2
report: {aim: comparison, displays: 6}
