# The threshold slider and the calculator. {name} stands for a value.
slider:
  name: Classification at other thresholds
  predictions: Predictions
  threshold: Risk threshold
  threshold_within: Threshold for the risk within {time}
  title: "{choice}, at a threshold of {threshold}"
  title_within: "{choice}, at a threshold of {threshold} for the risk within {time}"
  observed: Observed
  positive: Positive
  negative: Negative
  event: Event
  no_event: No event
  measure: Measure
  estimate: Estimate
  notes:
    optimistic: A threshold that is picked here will do less well in new data.
    weighted: Counts are weighted.
    censored: Counts are estimates that allow for censoring.
    held_fixed: The calibrators are held fixed.
    abbreviations: NPV, negative predictive value; PPV, positive predictive value.

calculator:
  name: Risk calculator
  heading: Risk of {outcome}
  warning: For research only. It is not a medical device, and must not guide anyone’s care.
  source:
    plain: The risk comes from {model}, as reported in {paper}.
    calibrated: The risk comes from {model}, calibrated by {method}, as reported in {paper}.
    recalibrated: The risk comes from {model}, recalibrated by {method}, as reported in {paper}.
  private: Nothing that you enter leaves this page.
  rules: "It applies only where:"
  rule_with_reason: "{rule} (excluded: {reason})"
  setting: Each setting has its own calibration. Which is this {unit} from?
  needs_script: The calculator needs JavaScript.
  percentage: "{label} (%)"
  unrecorded: Not recorded
  unrecorded_option: (not recorded)
  unrecorded_field: "{label}: not recorded"
  filled:
    median: Not recorded, so it is taken to be the study’s median.
    commonest: Not recorded, so it is taken to be the study’s commonest category.
    category: Not recorded, so it counts as a category of its own.
  range: The study’s values were in the range {range}.
  formula: The study worked this out as {formula}.
  risk: "Risk:"
  calibrated_risk: "Calibrated risk:"
  clear: Clear

  # What the page says as the form is filled in.
  messages:
    lowest_risk: below 0.1%
    highest_risk: above 99.9%
    between_fields: ", "
    between_rules: "; "
    between_notes: " "
    # Below the risk.
    begin: Fill in every field.
    choose_setting: Choose the setting, at the top.
    ineligible_fields: "Not eligible: {fields}."
    faulty_fields: "To correct: {fields}."
    empty_fields: "Still to fill in: {fields}."
    outlying_fields: "Beyond the study’s values: {fields}."
    missing_fields: "Not recorded: {fields}."
    nothing_recorded: Nothing was recorded, so there is no risk.
    points: "Points: {total}."
    uncalibrated: "Before recalibration: {risk}."
    unchecked: "Not checked here: {rules}."
    no_result: The equation has no result for these values.
    below_bands: The total is {total} points, below the lowest band.
    # Below a field.
    cannot_fill: This stands for a missing value, and the calculator cannot fill it in. Enter the measurement.
    ineligible: Not eligible. The model applies only where {rule}.
    needed: Needed, to judge whether {rule}.
    no_number: Enter one number, with no unit.
    ambiguous: "This could be thousands or a decimal. Type {thousands} for thousands, or add a 0 for a decimal: {decimal}."
    no_detection_limit: The study has no rule for a value beyond a detection limit. Enter a number.
    band: This is a band of values, not one of the study’s detection limits. Enter the measurement.
    far_beyond: This lies far beyond the study’s values. Check it and its unit.
    beyond: This lies a little beyond the study’s values, so the risk is less certain.
    taken_as: Taken as {value}, by the study’s rule for detection limits.
