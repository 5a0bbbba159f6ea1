title: Temperature scaling of naive Bayes and a support vector machine for death by 1992 in smokers
keywords: [calibration, temperature scaling, prediction model, mortality]
data: data/nhefs_mortality.csv
outcome: {column: death, event: 1, label: death by 1992}
about:
  source: >-
    We studied smokers in the NHANES I Epidemiologic Follow-up Study of the US National Center for Health Statistics,
    in the extract prepared by Hernán and Robins. Predictors were recorded in 1971.
  eligibility: Everyone was alive in 1982, so risks are conditional on survival until then.
exclude: [id]
labels:
  age: age (years)
  marital: marital status
  income_band: family income band
  height_cm: height (cm)
  weight_kg: weight (kg)
  cholesterol: serum cholesterol (mg/dL)
  alcohol: alcohol use
  exercise: recreational exercise
  bronchitis_emphysema: bronchitis or emphysema
levels:
  education: [8th grade or less, high school dropout, high school, college dropout, college or more]
  alcohol: {none: none, under 12 a year: under 12 a year, 1-4 a month: 1–4 a month, 2-3 a week: 2–3 a week, almost daily: almost daily}
models:
  - naive_bayes
  - {kind: svm_rbf, tune: {}}
calibrators: [temperature, platt, isotonic]
design: {kind: nested_cv, folds: 5, calibration: fold}
threshold: 0.5
bootstrap: {replicates: 2000, level: 0.95}
subgroups: [sex]
report: {displays: 6}
seed: 666
