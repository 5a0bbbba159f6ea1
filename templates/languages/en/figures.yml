# The axes, legends and boxes of figures.
band: Pointwise {level} CI
arrow: Interval runs beyond the axis

calibration:
  predicted: {binary: Predicted risk, survival: Predicted risk, multiclass: Predicted probability}
  observed: {binary: Observed proportion, survival: Observed risk, multiclass: Observed proportion}
  curve: Smoothed curve
  groups: Groups
  perfect: Perfect calibration
  this_class: This class
  other_classes: Other classes
  isotonic: Isotonic curve
  consistency: "{level} consistency band"
reliability:
  confidence: Confidence
  accuracy: Accuracy
  bins: Bins of confidence
  distribution: Distribution of {units}
instability:
  original: {binary: Original risk, survival: Original risk, multiclass: Original probability}
  bootstrap:
    binary: Risk in bootstrap models
    survival: Risk in bootstrap models
    multiclass: Probability in bootstrap models
  central: Central {share}
temperature:
  axis: Temperature
  fitted: {one: Fitted temperature, other: Fitted temperatures}
classes:
  share: Cumulative share of classes
  others: all others
  predicted: Predicted class
  observed: True class
confusion:
  positive: {adverse: High risk, favourable: Likely}
  negative: {adverse: Low risk, favourable: Unlikely}
  predicted: Predicted
  observed: Observed

roc:
  title: Discrimination
  x: 1 − specificity
  y: Sensitivity
  value: (AUC {value})
precision_recall:
  x: Sensitivity (recall)
  y: Positive predictive value
  value: (AP {value})
decision:
  x: Risk threshold
  y: Net benefit
  all: {adverse: Treat all, favourable: Select all}
  none: {adverse: Treat none, favourable: Select none}
forest:
  summary: Random-effects summary
  all: All {units}

incidence:
  x: Time ({unit})
  age: Age ({unit})
  y: Cumulative incidence
  at_risk: At risk

roles:
  train: Training
  train_and_calibrate: Training and calibration
  calibrate: Calibration
  threshold: Choice of threshold
  assess: Test
design:
  round: Round {n}
  inner_round: Inner round {n}
  evaluation: Evaluation
flow:
  development: Development data
  external: External data
  records: {one: "{n} record", other: "{n} records"}
  combined: "{rows} rows, combined into {records}"
  excluded: "Excluded:"
  none_excluded: None excluded
  ineligible: Did not meet “{rule}”
  unknown: Eligibility unknown
  no_outcome: No recorded outcome
  no_follow_up: No recorded time or status
  no_prediction: Missing prediction
  no_value: Missing marker or score
  incomplete: A missing predictor
  analysed: Analysed
  each_round: "{role}, each round"
  updated: Recalibration, evaluated by cross-validation
  chosen: Choice of threshold, evaluated by cross-validation

ratios:
  axis: {odds: Odds ratio, hazard: Hazard ratio}
  all_candidates: All candidates
  selected: Selected model
importance:
  permutation: Rise in log loss after shuffling
  shap: SHAP value (log odds)
  low: Low
  high: High
dependence: Mean predicted risk
nomogram:
  points: Points
  total: Total points
  risk: Predicted risk
  risk_within: Risk within {time}
