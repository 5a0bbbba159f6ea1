# The words that the abstract, the Results and the Limitations choose among.
within: "{what} within {time}"
within_aside: "{what} (within {time})"
by_age: "{what} by the age of {time}"
follow_up: {time: follow-up, age: age at the end of follow-up}
of: " of {model}"
with: "for {model}, "
after: "after {method}, {clause}"
additions: "{n} further predictors"
percentage_points: "{number} percentage points"
at: " at {time}"
age_of: the age of {time}
sexes: {male: male, female: female}
participants: participants
infants: infants
pronouns: {one: it, other: they}
risks:
  only: the predicted {risks}{of}
  human: the {risk} estimates{of}
  before: the original {risks}{of}
  after: the recalibrated {risks}{of}
competitors: {models: models, predictions: sets of predictions}
aspects: {discrimination: discrimination, calibration: calibration, utility: net benefit, performance: performance}
faults:
  low: too low on average
  high: too high on average
  extreme: too extreme
  moderate: too narrowly spread
  inverse: inversely related to the outcome
  bent: miscalibrated over part of their range
centre: "{centre} {name}"
unnamed_centre: the “{name}” {centre}
in_place: in {name}
at_place: at {name}
category: category
graded: "{noun} {name}"
age_of_whom: "{age} of the {whom}"
from_clusters: " from {clusters}"
age_unit: years
categories:
  male: male sex
  female: female sex
  with: "{variable}"
  without: no {variable}
  age: "{variable} {value}"
  band: "{variable} {value}"
  other: "{variable} “{value}”"
subgroups:
  male: male {units}
  female: female {units}
  with: those with {variable}
  without: those without {variable}
  age: those aged {value}
  band: those with {variable} of {value}
  other: those whose {variable} was “{value}”
  known: the “{value}” group
  with_adjective: those who were {variable}
  without_adjective: those who were not {variable}
  with_clause: those with “yes” for {variable}
  without_clause: those with “no” for {variable}
  verb_first: those who {value}
  ongoing: those {value}
  lettered: group {value}
  plain: the {value} group
  people: "{value}"
at_value: when {variable} was {value}
ratios: {odds: odds ratio, penalised: penalised odds ratio, hazard: hazard ratio}
validations: {internal: internally validate, external: externally validate, temporal: temporally validate}
validation_nouns: {internal: internal, external: external, temporal: temporal}
outputs: {risks: "predicted {risks}", human: "estimates of {risk}"}
directions: {high: too high, low: too low}
stretches:
  higher: at the upper end of their range
  lower: at the lower end of their range
  middle: over part of their range
  several: over parts of their range
risks_at: {only: predicted, after: recalibrated}
strategies: {everyone: everyone, no_one: no one}
misestimated: {high: overestimated, low: underestimated}
choices: {model: model, method: method of recalibration, both: model or method of recalibration}
for: " for {models}"
stages: {before: ", and any recalibration,", only: ""}
by_sex:
  adults: {male: men, female: women}
  children: {male: boys, female: girls}
sex_of: {people: "{share} were {sex}", things: "{share} of the {units} came from {sex} participants", births: "{share} of the infants were {sex}"}

defined_by: ", defined by the variable “{variable}”"
