title: A Cox model for relapse in a simulated cohort
data: simulated-cohort.csv
outcome: {column: status, time: years, event: 1, censored: 0, competing: [2], label: relapse}
about: {source: The data were simulated.}
horizons: [2, 5]
models: [cox]
calibrators: [platt]
threshold: 0.3
report: {aim: development, displays: 6}
