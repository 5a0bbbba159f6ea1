# The headings and cells of tables. A cell breaks only at an ordinary space, so "\u00a0" holds the rest together.
continued: Table continued
with_level: "{title} ({level}\u00a0CI)"
in_percent: "{measure}, %"
share_of: "{n}\u00a0of\u00a0{total}"
measure: Measure
model: Model
prediction: Prediction
calibrator: Calibrator
predictor: Predictor
class: Class
p: P
exact: 0 (exact)
within: "within\u00a0±{bound}"
after: After {calibrator}
events: {events: Events, deaths: Deaths}

# What the codes of a column of 0s and 1s mean, unless its name fits the regular expression `keeps_codes`.
answers: {0: "no", 1: "yes"}
keeps_codes: (?i)((?!(oral|anal|vaginal|unprotected|casual|unsafe|safe|any|had|paid|same) )\S+ )?(sex|gender)( of .*| at birth| ?\(.*\))?|性别
sexes: {male: male, female: female}

# Those without and with the outcome.
sides:
  death: {without: Survived, with: Died}
  death_or_competing: {without: Alive or competing event, with: Died}
  other: {without: "Without {outcome}", with: "With {outcome}"}
  others: Others
  short: {without: Without the outcome, with: With the outcome}

performance:
  estimate: Estimate
  before: Before recalibration
  change: After minus before
  change_of: "{model}, after minus before"
  model_after: "{model}, after {calibrator}"
  effect_on: Recalibration of {model}
  tested_before: "{rows}, before recalibration"
  between_models: Difference between models
  between: Difference
  minus: "{first} minus {second}"
  minus_note: "{first} minus {second}."
  from_reference: Difference from {model}
  from_uncalibrated: Difference from the uncalibrated predictions
  measure_minus: "{measure}, minus {subtracted}"
  difference_in: Difference in {measure}
  expected_note: The value to expect from sampling noise alone, were the predictions perfectly calibrated.
  between_runs: SD between runs
  of_runs: "{title}, SD between runs"
  apparent_note: Measured in the data to which the model was fitted, and so usually optimistic.
  all: All measures
samples:
  test: Test data
  external: External data
  training: Training data
  development: Development data, apparent
  apparent: Apparent
  corrected: Corrected for optimism
  out_of_bag: Out of bag
samples_of_model:
  test: "{model}, test data"
  external: "{model}, external data"
  development: "{model}, development data, apparent"
  apparent: "{model}, apparent"
  corrected: "{model}, corrected"
  out_of_bag: "{model}, out of bag"
topics: {overall: Overall, discrimination: Discrimination, calibration: Calibration, classification: Classification}
checks:
  expected: "{measure} expected by chance"
  spiegelhalter: "Spiegelhalter’s\u00a0z"
  hosmer_lemeshow: Hosmer–Lemeshow χ² (df)

characteristics:
  characteristic: Characteristic
  missing: Missing
  missing_in_all: Missing, all groups together
  smd: SMD
  smd_of: {test: "SMD, {first} vs test", external: "SMD, {first} vs external"}
  in_all_data: "{group}, all data"
  coded: Those with the value {code}.
  others: all other categories
  risk: Risk predicted by {model}, %
  of_all: Percentage of all in the column, with or without a value.
classes:
  n: n
  bias: Bias
  weight: Weight on the class’s own input

follow_up:
  status: Status
  at: At {time}
  competing: Competing event
  lost: Censored earlier
  free: Followed, with no event

ratios:
  comparison: Comparison
  final: {odds: Odds ratio, hazard: Hazard ratio}
  selected: {odds: "Selected model: odds ratio", hazard: "Selected model: hazard ratio"}
  all_candidates: {odds: "All candidates: odds ratio", hazard: "All candidates: hazard ratio"}
  reference: Reference
  not_kept: "Not\u00a0kept"
  joint: Overall P
  nonlinear: P for non-linearity
  aliased: "Not estimable: other predictors determine this category."
  aliased_or_unbounded: "Not estimable: other predictors determine this category, or no finite estimate exists."
equation:
  term: Term
  coefficient: Coefficient
  intercept: Intercept
  se: SE
  interval: "{level}\u00a0CI"
  step: Step
  event: Baseline hazard of the event
  competing: Baseline hazard of the competing event
  code: "{code} for {name}"
  dropped: "These terms were dropped, because the others determine them: {terms}."
missing:
  method: Imputed by
  number: Predictive mean matching
  category: Multinomial regression
  any: Any predictor
selection:
  kept: {folds: Folds in which selected, bootstrap: Bootstrap samples in which selected, once: Fits in which selected}
  final: In the final model
  in: "Yes"
  out: "No"
  others: Each of {n} others
importance:
  permutation: Rise in log loss
  shap: Mean absolute SHAP value
  leading: The {n} leading predictors of {model} are shown.

thresholds:
  threshold: Threshold
  band: Predicted risk
  below: "<{upper}"
  from: "≥{lower}"
  between: "{lower} to <{upper}"
  mean: Mean predicted risk
  treat_all: Net benefit of {treating} all
strata:
  group: Group
  few: "Fewer than {n} events or non-events, so the estimates are imprecise."
  summary: Summary
  prediction_interval: "{level} prediction interval"

parameters:
  parameter: Parameter
  over_folds: Range over folds
  evaluated: Evaluated calibrator
  final: Final calibrator
  names:
    temperature: "Temperature,\u00a0T"
    intercept: "Intercept,\u00a0a"
    slope: "Slope,\u00a0b"
    c: Intercept
    a: Coefficient of ln p
    b: Coefficient of −ln(1 − p)
  in_some_folds: "In some folds only. {note}"
folds:
  fold: Fold
  before: "{measure} before"
  after: "{measure} after"
tuning:
  setting: Setting
  candidates: Candidates
  evaluated: Chosen for evaluation
  final: Chosen for the final model
  edge: At an end of the range that was searched.
  fits: {one: "{value} ({n} fit)", other: "{value} ({n} fits)"}
provenance:
  item: Item
  value: Value
  data: SHA-256 of the data
  external: SHA-256 of the external data
  settings: Fixed settings of {model}
  seed: Random seed
  software: Software
# An estimator's settings, by scikit-learn's names. Any other keeps that name.
settings:
  C: inverse penalty strength C
  gamma: kernel coefficient γ
  min_samples_leaf: minimum leaf size
  n_estimators: number of trees
  learning_rate: learning rate
  max_depth: maximum tree depth
  max_features: predictors tried at each split
  var_smoothing: variance smoothing
  n_neighbors: number of neighbours
  alpha: penalty strength α
  hidden_layer_sizes: hidden layer sizes
  class_weight: class weights
  kernel: kernel
  degree: degree of the polynomial
  l1_ratio: lasso’s share of the penalty
  l2_regularization: ridge penalty on the leaves
  max_leaf_nodes: maximum number of leaves
  num_leaves: maximum number of leaves
  min_samples_split: minimum size of a node that is split
  subsample: share of rows in each round
  weights: weighting of neighbours
  activation: activation function
  max_iter: maximum number of iterations
  tol: tolerance
  learning_rate_init: initial learning rate
