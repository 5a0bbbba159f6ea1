# The words that the abstract, the Results and the Limitations choose among.
within: "{what} within {time}"
risks:
  only: the predicted risks
  before: the original risks
  after: the recalibrated risks
  of_model: the risks from {model}
  of_model_before: the original risks from {model}
  of_model_after: the recalibrated risks from {model}
faults:
  low: too low on average
  high: too high on average
  extreme: too extreme
  moderate: too moderate
  inverse: inversely related to the outcome
  bent: too high or too low in parts of their range
centre: centre {name}
age_unit: years
categories:
  male: male sex
  female: female sex
  with: "{variable}"
  without: no {variable}
  band: "{variable} {value}"
  other: "{variable} “{value}”"
subgroups:
  male: male {units}
  female: female {units}
  with: those with {variable}
  without: those without {variable}
  band: those with {variable} {value}
  other: those with {variable} “{value}”
ratios: {odds: odds ratio, hazard: hazard ratio}
validations: {internal: internally validate, external: externally validate, temporal: temporally validate}
validation_nouns: {internal: internal, external: external, temporal: temporal}
rarer: {event: events, non-event: non-events}
