title: Temperature scaling of a linear support vector machine for death by 1992 in smokers
data: ../data/nhefs_mortality.csv
outcome: {column: death, event: 1, label: death by 1992}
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
models: [svm_linear]
calibrators: [temperature]
design: {kind: holdout, test: 0.3}
threshold: 0.5
bootstrap: {replicates: 2000, level: 0.95}
seed: 666
