# The words that the supplement's sentences choose by a code.
abbreviations:
  ap: AP, average precision
  auc: AUC, area under the receiver operating characteristic curve
  ci: CI, confidence interval
  cloglog: cloglog, complementary log-log
  df: df, degrees of freedom
  e50: E50, E90 and Emax, median, 90th centile and maximum of the distances that the ICI averages
  ece: ECE, expected calibration error
  ici: ICI, integrated calibration index
  mcc: MCC, Matthews correlation coefficient
  mce: MCE, maximum calibration error (the largest difference in any group of the ECE)
  npv: NPV, negative predictive value
  oe: "O:E, observed to expected"
  ppv: PPV, positive predictive value
  sd: SD, standard deviation
  se: SE, standard error
  shap: SHAP, Shapley additive explanation (on the scale of log odds)
bins: {quantile: about equal size, width: equal width}
dependence: {clustered: clustered, weighted: weighted, duplicated: partly duplicated}
level: {centre: centre, subgroup: subgroup}
delimiters:
  comma: comma-separated
  semicolon: semicolon-separated
  tab: tab-separated
  space: space-separated
  other: delimited
formats:
  DataFrame: a table in memory
  Parquet: a Parquet file
  SPSS: an SPSS file
  Stata: a Stata file
  SAS: a SAS file
  NumPy: NumPy arrays
