# The words that the Methods' sentences choose by a code. They are Markdown, and may hold citations.
variable: the variable “{name}”
with_kind: "{model} ({kind})"
with_name: "{kind} ({model})"
outcome: outcome
end_point: end point
reason_as_clause: "{who} {reason}"
reason_as_lack: with {reason}
reason_aside: ({reason})
n_is: "n\u00a0=\u00a0{n}"
n_bounded: "n\u00a0{n}"

meeting:
  is: in which the {column} was {value}
  not: in which the {column} was other than {value}
  below: in which the {column} was below {value}
  at_most: in which the {column} was {value} or less
  above: in which the {column} was above {value}
  at_least: in which the {column} was {value} or more
  rule: that met the criterion “{rule}”

# What precedes an author's `about` text, if that is only a phrase.
openings:
  source: The data came from
  setting: The setting was
  eligibility: We included
  outcome_definition: The outcome was

exclusions:
  unknown: of unknown eligibility
  no_outcome: with no recorded outcome
  no_follow_up: with no recorded time or status
  no_prediction: with a missing prediction
  no_value: with a missing value of a marker or score under study
  incomplete: with a missing predictor
  others: for other reasons
taken: {first: first, last: last, highest: highest}
statuses: {event: the event, competing: a competing event, censored: censoring}
weighted: {fitting: the fitting and tuning of models, recalibration: recalibration, measures: all measures of performance}
dependence: {clustering: clustering, duplicates: duplicates, weighting: weighting}
kept_together: {splitting: splitting and resampling, resampling: resampling}
resampled: {clusters: clusters, records: distinct records}
left_out:
  one: {identifier: an identifier or date, constant: constant, determined: determined by other predictors}
  other: {identifier: identifiers or dates, constant: constant, determined: determined by other predictors}
rarer:
  one: {event: event, non-event: non-event, class: case in the smallest class}
  other: {event: events, non-event: non-events, class: cases in the smallest class}
purposes: {development: development, validation: validation}
criteria:
  shrinkage: an expected shrinkage factor of at least 0.9
  r2_optimism: an optimism of at most 0.05 in Nagelkerke’s *R*^2^
  overall_risk: a margin of error of 0.05 in the overall risk

kinds:
  regression: a logistic regression model
  logistic: a ridge logistic regression model
  lasso: a lasso logistic regression model
  elastic_net: an elastic-net logistic regression model
  penalised: a penalised logistic regression model
  multinomial_logistic: a multinomial ridge logistic regression model
  multinomial_lasso: a multinomial lasso logistic regression model
  multinomial_elastic_net: a multinomial elastic-net logistic regression model
  multinomial_penalised: a penalised multinomial logistic regression model
  cox: a Cox model
  other: a model
  tree: a decision tree
  random_forest: a random forest
  gradient_boosting: a gradient boosting model
  naive_bayes: a naive Bayes model
  svm: a support vector machine
  svm_rbf: a radial support vector machine
  svm_linear: a linear support vector machine
  knn: a nearest-neighbour model
  mlp: a neural network
  equation: an existing equation
  published_cox: an existing Cox model
  points: a points score
features:
  aic: backward selection (by Akaike’s information criterion)
  wald: backward selection (by a Wald approximation to Akaike’s information criterion)
  forward: forward selection (by cross-validated log loss)
explanations:
  permutation: permutation importance
  shap: Shapley additive explanation (SHAP) values [@lundberg2017]
  dependence: partial dependence
outputs: {risks: risks, probabilities: probabilities}
ratios: {odds: odds ratios, hazard: hazard ratios}
scales:
  probability: probabilities
  percent: percentages
  logit: logits
  survival: probabilities of no event, which we subtracted from 1
  score: a score that rises with risk
tuned_for:
  log_loss: minimise the log loss of the uncalibrated predictions
  auc: maximise the AUC

# An estimator's settings, by their names in its library. Any other is quoted as it is.
settings:
  C: the inverse penalty strength C
  gamma: the kernel coefficient γ
  min_samples_leaf: the minimum leaf size
  n_estimators: the number of trees
  rounds: the maximum number of boosting rounds
  early_stopping: early stopping
  learning_rate: the learning rate
  max_depth: the maximum tree depth
  max_features: the predictors tried at each split
  var_smoothing: the variance smoothing
  n_neighbors: the number of neighbours
  alpha: the penalty strength α
  hidden_layer_sizes: the size of each hidden layer
  class_weight: the class weights
  kernel: the kernel
  loss: the loss
  degree: the degree of the polynomial
  penalty: the penalty
  l1_ratio: the lasso’s share of the penalty
  l2_regularization: the ridge penalty on the leaves
  max_leaf_nodes: the maximum number of leaves
  num_leaves: the maximum number of leaves
  min_samples_split: the minimum size of a node that is split
  subsample: the share of records in each round
  weights: the weighting of neighbours
  activation: the activation function
  max_iter: the maximum number of iterations
setting_values:
  rbf: radial basis function
  poly: polynomial
  squared_hinge: squared hinge
  l1: lasso
  l2: ridge
  None: none
  "True": "on"
  "False": "off"

calibrator_sources:
  temperature: "[@guo2017]"
  platt: "[@platt1999]"
  intercept: "[@steyerberg2004]"
  beta: "[@kull2017]"
  spline: "[@harrell2015]"
  isotonic: "[@zadrozny2002]"
  histogram: "[@zadrozny2001]"
  venn_abers: "[@vovk2015]"
  vector: "[@guo2017]"
  dirichlet: "[@kull2019]"
calibrator_effects:
  temperature: moves all risks towards or away from 50%
  temperature_of_classes: moves all probabilities towards or away from an equal share for each class
  platt: corrects their mean and spread
  intercept: corrects their mean
  beta: corrects low and high risks separately
  spline: fits a smooth curve to the outcomes
  isotonic: maps predicted to observed risks while keeping their order
  histogram: replaces them by the event rates of groups
  venn_abers: combines two isotonic regressions
  vector: rescales and shifts each class
  dirichlet: adjusts each class by all the others
objectives: {log_loss: log loss, ece: ECE, top_label_ece: top-label ECE}
calibration_sizes:
  all: the size of the calibration data
  known: the number in the calibration data whose outcome was known

learned:
  imputation: imputation
  filling: the handling of missing values
  selection: predictor selection
  tuning: tuning
  fitting: model fitting
  recalibration: recalibration
  conversion: conversion to risks
  threshold: threshold selection
roles: {train: training, calibrate: calibration, assess: testing}

discrimination:
  in_full: the area under the receiver operating characteristic curve (AUC)
  defined: the AUC
  timed: Uno’s C-index [@uno2011] and the area under the receiver operating characteristic curve (AUC)
# The rows whose event rate set the threshold, by the kind of rows that were tested.
rate_of: {external: the development data, test: the development data, all: the sample, weighted: the population}
plots: {curve: a smoothed curve, groups: a plot of observed against predicted risks}
meaning_of_risk: {adverse: "", favourable: " Throughout, “risk” means the probability of the outcome."}
bins: {quantile: about equal size, width: equal width}
known_before: {predictors: the predictors, supplied: the supplied predictions}
validations: {crossed: cross-validation, internal: internal validation}
places:
  one: {centre: "{centre}", set: data set}
  other: {centre: "{centres}", set: data sets}
observed_risk: {competing: Aalen–Johansen, single: Kaplan–Meier}
compared: {models: models, calibrators: calibrators, sets: external sets, centres: "{centres}", subgroups: subgroups}
own_methods:
  inverted: the inverted test
  extended: the widening for influential records
  doubled: the doubled variance
  overlap: the widening for overlapping folds
  refit: the widening for refitted calibrators

# The headings within the Supplementary Methods.
topics:
  data: Data preparation
  predictors: Predictors and missing data
  sample_size: Sample size and precision
  fitted_models: Model fitting
  supplied_predictions: Existing predictions
  calibrators: Recalibration methods
  design: Validation
  censoring: Censoring
  measures: Definitions of the measures
  intervals: Confidence intervals
  judgements: Comparisons and conclusions
  privacy: Privacy
  software: Software

gain_intervals: {percentile: percentile CIs, corrected: approximate CIs after correction for optimism}
