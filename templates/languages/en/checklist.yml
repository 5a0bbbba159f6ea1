# The TRIPOD+AI checklist, with its items in our own words.
columns: {item: Item, topic: Topic, section: Section, status: Status}
statuses: {supplied: Supplied, drafted: Drafted, stated: As stated, author: Author, absent: Not applicable}
meanings:
  supplied: written from the analysis
  drafted: begun from the analysis, for the author to complete
  stated: in the author’s own words
  author: for the author to supply
groups:
  introduction: Title, abstract and introduction
  methods: Methods
  open_science: Open science and patient involvement
  results: Results
  discussion: Discussion
items:
  1: Title that names the study type, population and outcome
  2: Structured abstract
  3a: Clinical context and reason for the model
  3b: Target population, purpose and users
  3c: Known inequalities between groups
  4: Objectives
  5a: Where the data came from
  5b: Dates of accrual and follow-up
  6a: Setting and centres
  6b: Who was eligible
  6c: Treatments received
  7: Preparation and checking of the data
  8a: How the outcome was defined
  8b: Who assessed the outcome
  8c: Blinding of outcome assessment
  9a: Choice of predictors
  9b: How predictors were defined and measured
  9c: Who assessed the predictors
  10: Sample size
  11: Handling of missing data
  12a: Division of the data
  12b: Handling of predictors
  12c: Type of model, tuning and internal validation
  12d: Handling of variation between clusters
  12e: Measures and plots
  12f: Updating or recalibration
  12g: How predictions were calculated
  13: Class imbalance
  14: Fairness
  15: Output of the model, and thresholds
  16: Differences between development and test data
  17: Ethical approval and consent
  18a: Funding
  18b: Competing interests
  18c: Protocol
  18d: Registration
  18e: Access to the data
  18f: Access to the code
  19: Involvement of patients and the public
  20a: Flow of participants
  20b: Characteristics of participants
  20c: Test data compared with development data
  21: Participants and events in each analysis
  22: The full model
  23a: Performance with intervals, and in subgroups
  23b: Variation in performance between clusters
  24: Results of updating or recalibration
  25: Interpretation
  26: Limitations
  27a: Handling poor or missing inputs in use
  27b: What users must do and know
  27c: Next steps for research
