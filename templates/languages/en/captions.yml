# The names that the captions and notes of tables and figures take. Their sentences are in sentences/captions*.md.j2.
models: the {n} models
predictions: the {n} sets of predictions
described: {characteristics: Characteristics of, predictions: Predictions for}
ratios: {odds: odds ratios, hazard: hazard ratios}
panels: "**(A)** {first} **(B)** {second}"
second_panel: The corresponding decision curves.
abbreviations:
  auc: AUC, area under the receiver operating characteristic curve
  c_index: C-index, concordance index
  ci: CI, confidence interval
  cloglog: cloglog, complementary log-log
  e50: E50, E90 and Emax, median, 90th centile and maximum of the distances between predicted and smoothed observed risks
  ece: ECE, expected calibration error
  ici: ICI, integrated calibration index
  mcc: MCC, Matthews correlation coefficient
  mce: MCE, maximum calibration error
  npv: NPV, negative predictive value
  oe_ratio: O:E, observed to expected
  ppv: PPV, positive predictive value
  sd: SD, standard deviation
