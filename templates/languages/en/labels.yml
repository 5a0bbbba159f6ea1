# The names, forms and punctuation that sentences, tables and figures share. {name} stands for a value.
locale: en_GB

range: "{lower} to {upper}"
years: "{first}–{last}"
bracketed: "{text} ({aside})"
reference: " ({labels})"
pair: "{first}: {second}"
comma: "{first}, {second}"
semicolon: "{first}; {second}"
last_of_long: "{first}, and {second}"
quoted: “{text}”
between_sentences: " "
full_stop: .
month: MMMM y
relative: {people: who, things: that}
those: {people: those, things: "the {units}"}
counted_with_outcome: {verb: "{count} {what}", noun: "there were {count} with {what}"}
met: {people: experienced, things: ended in}
ended_by_death: {people: died, things: ended in death}
with_outcome: {verb: "{those} {who} {what}", noun: "{those} with {what}"}
article: {consonant: "a {noun}", vowel: "an {noun}"}
others: "{n} others"
cluster: cluster
# What is done to those with a positive prediction. Nobody is treated for being likely to do well.
acting: {adverse: treating, favourable: selecting}
risk: {adverse: risk, favourable: probability}
risks: {adverse: risks, favourable: probabilities}
centre: centre
interval: "{level}\u00a0CI {limits}"
with_level: " ({level} CI)"
quantity: "{number}\u00a0{unit}"
on_scale: "{number} on the {unit} scale"
counted: "{n} {noun}"
p_is: "=\u00a0{p}"
p_above: ">\u00a0{p}"
p_below: "<\u00a0{p}"
numbers: {0: zero, 1: one, 2: two, 3: three, 4: four, 5: five, 6: six, 7: seven, 8: eight, 9: nine, 10: ten}
absent: {withheld: withheld, unstable: too unstable to report, undefined: not estimable, value: missing}

models:
  regression: {title: Logistic regression, the: the logistic regression model, a: a logistic regression model}
  logistic: {title: Ridge regression, the: the ridge logistic regression model, a: a ridge logistic regression model}
  lasso: {title: Lasso regression, the: the lasso logistic regression model, a: a lasso logistic regression model}
  elastic_net: {title: Elastic net, the: the elastic-net model, a: an elastic-net logistic regression model}
  penalised: {title: Penalised regression, the: the penalised logistic regression model, a: a penalised logistic regression model}
  svm: {title: SVM, the: the SVM, a: a support vector machine (SVM)}
  cox: {title: Cox regression, the: the Cox model, a: a Cox model}
  random_forest: {title: Random forest, the: the random forest, a: a random forest}
  gradient_boosting: {title: Gradient boosting, the: the gradient boosting model, a: a gradient boosting model}
  naive_bayes: {title: Naive Bayes, the: the naive Bayes model, a: a naive Bayes model}
  svm_rbf: {title: Radial SVM, the: the radial SVM, a: a radial support vector machine (SVM)}
  svm_linear: {title: Linear SVM, the: the linear SVM, a: a linear support vector machine (SVM)}
  knn: {title: Nearest neighbours, the: the nearest-neighbour model, a: a nearest-neighbour model}
  mlp: {title: Neural network, the: the neural network, a: a neural network}
  equation: {title: Published equation, the: the published equation, a: a published equation}
  published_cox: {title: Published Cox model, the: the published Cox model, a: a published Cox model}
  points: {title: Points score, the: the points score, a: a points score}
  unnamed: {title: Model, the: the model, a: an existing model}
  unnamed_score: {title: Score, the: the score, a: an existing score}
named:
  refitted_title: "{title}, refitted"
  refitted: the refitted version of {model}
  only_refitted: the refitted model
  estimates: {one: "{who}’s estimates", other: "{who}’ estimates"}
  definite: the {name}
  model: the {name} model
  score: the {name} score
  quoted: the {name} model
  with: the model {name}
  with_only: the model with {name} alone
  calibrator: the calibrator “{name}”

calibrators:
  none: uncalibrated
  temperature: temperature scaling
  platt: Platt scaling
  intercept: intercept adjustment
  beta: beta calibration
  spline: spline calibration
  isotonic: isotonic regression
  histogram: histogram binning
  venn_abers: Venn–Abers prediction
  vector: vector scaling
  dirichlet: Dirichlet calibration

# A measure's name in a sentence, with its indefinite article, and both in full. A table's heading begins with a capital.
measures:
  log_loss: {name: log loss, a: a log loss}
  brier: {name: Brier score, a: a Brier score}
  scaled_brier: {name: scaled Brier score, a: a scaled Brier score}
  auc:
    name: AUC
    a: an AUC
    name_in_full: area under the receiver operating characteristic curve (AUC)
    a_in_full: an area under the receiver operating characteristic curve (AUC)
  macro_auc:
    name: macro AUC
    a: a macro AUC
    name_in_full: macro-averaged area under the receiver operating characteristic curve (AUC)
    a_in_full: a macro-averaged area under the receiver operating characteristic curve (AUC)
  harrell_c: {name: Harrell’s C-index, a: a Harrell’s C-index}
  uno_c: {name: C-index, a: a C-index}
  average_precision: {name: average precision, a: an average precision}
  observed_risk: {name: observed risk, a: an observed risk}
  oe_ratio:
    name: "O:E ratio"
    a: "an O:E ratio"
    name_in_full: "observed-to-expected (O:E) ratio"
    a_in_full: "an observed-to-expected (O:E) ratio"
  calibration_intercept: {name: calibration intercept, a: a calibration intercept}
  calibration_slope: {name: calibration slope, a: a calibration slope}
  cloglog_intercept: {name: cloglog intercept, a: a cloglog intercept}
  cloglog_slope: {name: cloglog slope, a: a cloglog slope}
  cox_slope: {name: Cox slope, a: a Cox slope}
  cox_ici: {name: Cox ICI, a: a Cox ICI}
  ece:
    name: ECE
    a: an ECE
    name_in_full: expected calibration error (ECE)
    a_in_full: an expected calibration error (ECE)
  top_label_ece:
    name: top-label ECE
    a: a top-label ECE
    name_in_full: expected calibration error for the most likely class (top-label ECE)
    a_in_full: an expected calibration error for the most likely class (top-label ECE)
  classwise_ece:
    name: classwise ECE
    a: a classwise ECE
    name_in_full: classwise expected calibration error (ECE)
    a_in_full: a classwise expected calibration error (ECE)
  mce: {name: MCE, a: an MCE}
  ici:
    name: ICI
    a: an ICI
    name_in_full: integrated calibration index (ICI, the average gap between predicted and observed risks)
    a_in_full: an integrated calibration index (ICI, the average gap between predicted and observed risks)
  e50: {name: E50, a: an E50}
  e90: {name: E90, a: an E90}
  emax: {name: Emax, a: an Emax}
  miscalibration: {name: Brier miscalibration, a: a Brier miscalibration}
  discrimination: {name: Brier discrimination, a: a Brier discrimination}
  uncertainty: {name: Brier uncertainty, a: a Brier uncertainty}
  accuracy: {name: accuracy, a: an accuracy}
  error_rate: {name: error rate, a: an error rate}
  sensitivity: {name: sensitivity, a: a sensitivity}
  specificity: {name: specificity, a: a specificity}
  ppv: {name: PPV, a: a PPV}
  npv: {name: NPV, a: an NPV}
  f1: {name: F1 score, a: an F1 score}
  mcc: {name: MCC, a: an MCC}
  net_benefit: {name: net benefit, a: a net benefit}
at_threshold: "{measure} at the {threshold} threshold"

outcome:
  unnamed: {noun: the outcome, verb: had the outcome}
  death: {noun: death, verb: died}
  relapse: {noun: relapse, verb: relapsed}
  survival: {noun: survival, verb: survived}
  passive: {noun: "being {participle}", verb: "were {participle}"}
  active: {noun: "the outcome “{name}”", verb: "{participle}"}
  quoted: the outcome “{name}”
  verb: had {noun}
  gerund: had the outcome ({noun})
  done_to: were {part}ed
  death_from: died {part}
  use_of: used {part}
  receipt_of: received {part}
  events: {one: event, other: events}
  deaths: {one: death, other: deaths}
  class: class {name}

samples:
  all: the data
  development: the development data
  calibration: the calibration data
  training: the training data
  test: the test data
  external: the external data
  pooled: the pooled external sets
  data: the {name} data
  definite: the {name}
  people: the cohort of {name}
  rest: the remaining data
  later: the validation data
  period: the data from {period}
sample_titles: {all: All, development: Development, calibration: Calibration, test: Test, external: External}

contrasts:
  versus: "{to} vs {start}"
  per_unit: per one-unit increase
  per_doubling: per doubling
  per_factor: per {factor}-fold increase
  per_units: per increase of {step}
  per_one: per {unit}
  per_score: {one: per point, other: "per {step} points"}
  per_point: {one: per percentage point, other: "per {step} percentage points"}
  per: "per {step}\u00a0{unit}"

formulas:
  first: "{first} or, where that was missing, {second}"
  days_between: the days from {start} to {end}
  present: "{column} is recorded"
  is: "{column} is {category}"
  has: "{column} is present"
  lacks: "{column} is absent"
  at_least: "{column} is {category} or higher"
  at_most: "{column} is {category} or lower"
  "true": "yes"
  "false": "no"
  is_not: "{column} is not {category}"
  not: not {term}
  and: "{first} and {second}"
  or: "{first} or {second}"
  whether: whether {term}

# Regular expressions by which the report knows what kind of word an author's name or label is.
patterns:
  death: (?i)((all.cause|in.?hospital|hospital|icu|overall|\d+.?(day|d|week|month|year|yr)) )*(death|mortality|died|dead|deceased|(1:)?deceased|死亡)( (by|within|in|at|before|during|from (any|all) causes?)\b(?!.* or ).*| ?\d+ ?(d|days?|y|years?)?)?
  verb_of_death: (?i)died|dead|(1:)?deceased
  relapse: (?i)relapsed?
  survival: (?i)alive|survived|survivor
  passive_participle: (?i)((re.?)?(admitted|hospitali[sz]ed|intubated|operated)|discharged|transfused|ventilated|infected|diagnosed|transplanted|referred|treated|cured)( (with|within|in|by|at|to|on|for|before|during|home)\b.*)?
  active_participle: (?i)(progressed|recovered|improved|responded|deteriorated|defaulted|churned|fell|quit|survived|relapsed)( (within|in|by|at|to|before|during)\b.*)?
  event_free: (?i)0|no|n|false|(0:)?(alive|living)|survived|survivor|存活|生存|否|无
  no_outcome_name: (?i)(y|label|class|target|outcome|event|response|(vital |os |survival )?status|obs|truth)(s|es)? ?(true|\d*)
  mere_answer: (?i)\d+|yes|y|true|event|positive|case|是|有
  noun: (?i).*\b(\w{3,}(ity|tion|sion|ence|ancy|ment|sis|itis|ure|mia|ery)|death|disease|stroke|cancer|diabetes|relapse|injury|response|outcome|default|churn|fraud|delirium|pneumonia|dementia|survival|failure|bleeding|shock|arrest)|[A-Z]{2,6}
  common_start: (class|\w{3,}(ed|ity|tion|sion|ence|ancy|ment|sis|itis|ure|mia|ery|ative|al|ic|ing)|death|disease|stroke|cancer|diabetes|relapse|injury|response|outcome|default|churn|fraud|delirium|pneumonia|dementia|in|all|any|one|two|three|five|ten|thirty|acute|severe|early|late|poor|good|major|heart|kidney|breast|lung|unplanned|incident|new|type|base|full|extended|published|simple|reference|our|the|their|with|without|age|sex|weight|height|body|blood|serum|tumour|tumor|stage|grade|previous|prior|history|risk|score|model|physicians?|clinicians?|doctors?|nurses?|surgeons?)(['’]s?)?
  no_model_name: (?i)model|m|p|risk|score|logits?|(y |predicted )?(prob|proba|probability|pred|prediction|risk)s?( ?\d+ ?[a-z]*)?
  has_article: (?i)(the|our|their|an?) .+|(model|trial|site|centre|center|cohort|study|hospital|wave)[ -]?\w{1,2}
  model_with: (?i)with(out)? .+
  no_model_noun: (?i)(no|all|both|neither|plus)\b.*|(before|after|during|at|on|only|more than|less than|fewer than) .*
  instrument_noun: (?i).*\b(questionnaire|checklist)
  model_noun: (?i)(?!body.mass index$)(.*\W)?(model|forest|network|score|classifier|rule|index|equation|calculator|nomogram|tool|regression|tree|machine|screen|scale|checklist|algorithm|signature|system|chart|questionnaire|ensemble|svm|estimates?|(clinician|physician|doctor|nurse|surgeon|radiologist|pathologist)s)( (with|without|plus|and|of|for|in|from|by) .+)?
  method_noun: (?i).*\b(scaling|calibration|recalibration|regression|binning|adjustment|updating|update)\b.*
  people: (?i).*\b(patients|participants|people|persons|individuals|subjects|adults|children|infants|babies|neonates|women|men|mothers|smokers|residents|donors|recipients|adolescents|girls|boys|veterans|workers|survivors|beneficiaries|respondents|volunteers|inpatients|outpatients|newborns|users|students|athletes|villagers|farmers|employees|soldiers|nurses|travellers|drinkers|candidates|drivers|occupants|passengers|victims|carriers|controls|members|clients|attenders|prisoners|inmates|addicts|teenagers|youths|pupils|twins|parents|fathers|relatives|carers|players|runners|miners|recruits|applicants|enrollees|citizens|inhabitants|males|females|seniors|elders|toddlers|physicians|doctors|sufferers|diabetics|(?!(\w*ments|events|accidents|incidents|stents|\w*plants|encounters|clusters|centers|quarters|ulcers|cancers|tumors|transfers|orders|shoulders|livers|bladders|catheters|registers|\w*meters)$)\w{2,}(ents|ants|ers|ors|ians|ists|[^n]ees))
  one_person: ((non|ex|never|former|current|heavy|light)[ -])?(smoker|drinker|user|control|carrier)
  in_years: (?i).*(\b(y|yrs?|years?)|岁)
  proper_name: \S*([A-Z]\S*[A-Z0-9]|[a-z][A-Z])\S*
  plural_name: (?!.* (with|without|plus|of|for|in|from|by) ).*[^su]s|(?i:.*(ians|ors|ses|ons|ists) (with|without|of|in|from) .*)
  sample_noun: (?i).*\b(cohort|trial|study|set|data|sample|registry|hospital|population|centre|center)s?
  with_unit: (.+?) ?[(（]([^()（）]{1,20})[)）]
  range_of_scale: (range |scale )?-?\d+ ?(–|-|to) ?\d+
  judgement_noun: (?i).*\b(estimates?|judge?ments?|predictions?|assessments?|opinions?|ratings?|gestalt|impressions?)
  score: (?i).*\b(score|scale|points)\b.*
  mere_people: people|persons|individuals
  lower_case_category: (?i)yes|no|male|female
  ends_in_clause: .* (before|after|following) .*
  countable: (?i)(?!an? |the |any |no |one |two |.*\b(kidney|renal|liver|HIV|preterm) (injury|infection)\b)((?!(on|in|at|of|by|after|before|during|with|without|from|to|or|and) )[\w-]+ ){0,3}?(fracture|stroke|fall|seizure|complication|bleed|relapse|recurrence|readmission|admission|reoperation|transfusion|miscarriage|stillbirth|event|attack|infarction|visit|exacerbation|section|leak|episode|attempt|amputation|overdose|consultation|operation|procedure|hospitali[sz]ation|referral|transplant|infection|reinfection|injury|accident|crash|birth|delivery|biopsy|result|test|diagnosis|response|stay|lesion|tumou?r|nodule|ulcer|reaction|arrest|haemorrhage|hemorrhage|revision|recovery|remission|rise|flare|headache|pregnancy|abortion|ban|job|partner|degree|catheter|pacemaker|stent|mutation|seat ?belt|airbag|helmet|disorder|condition)( (within|in|by|at|before|during|after|with|to|for|of|on|over|above) .*)?
  vowel_sound: (?i)[aeio].*|un.*|up.*
  plain_category: (?!(others?|none|unknown)$|.*\b(or|not?|and|against|of|in)\b)[a-z]{2}.*|[IVX]+[ABCabc]?
  plain_group: (?i)(?!(others?|none|unknown|yes|not?|same|all|any|do|does|is|was|has|speaks|lives|uses|takes|works|smokes|needs|owns)\b|.* \w+(ing|ed)\b)[a-z]{3}[a-z\d -]*|(?-i:[A-Z]{3,5})
  short_code: '\d{1,2}|[ABO]{1,2}|[A-H]|[IV]{1,3}[ABCabc]?'
  letters: "[A-Z]{1,2}[+-]?"
  currency: ([A-Z]{0,3}[$£€¥])
  band: ([<>]= ?[\d.,]+|[\d.,]+-[\d.,]+)( [^-]*)?
  calendar_year: (?i)(calendar )?(year|yr)( of .*)?|(?!.*\b(per|a|last|past|previous|one|first)\b).* year
  adults: adults
  children: children
  one_sex: (?i)(fe)?male( sex| gender)?
  institution: (?i).*\b(university|hospital|institute|college|clinic|infirmary)\b.*
  lack: no (?!longer ).*
  description: (?i).+ (with|without|given|aged|under|over|in|from|at|on|who|not|before|after) .+|(with|without|given|aged|under|over|not?) .+|.+ or .+ \w+s|.*\b(patients|women|men|adults|children|infants|smokers|drivers|passengers)
  of_people: (?i)(\S+ )?(patients|women|men|adults|children|infants|smokers|drivers|passengers|participants|people|mothers)( .+)?
  few_people: (?i)([a-z-]+ )?(patients|women|men|boys|girls|adults|children|infants|smokers|drivers|passengers|mothers)
  a_count: number of .+
  done_to: (incarcerat|intubat|reintubat|extubat|vaccinat|resuscitat)ion
  death_from: death ((?:from|of|with|in|within|after|before|during|by|due to) (?!.*\bor (?:\w+ )?(?:transplant|relapse|recurrence|readmission|admission|progression|dependen|disabilit)).+)
  use_of: use of (.+)
  receipt_of: receipt of (.+)
  whose_age: (?i)(\w+)['’]s (age.*)
  measured_as: (?i)(number|proportion|percentage|length|duration|count) of .*
  graded: (?i).*\b(grade|stage|class|group|type|level)
  alone: (?i).+ (alone|only)
  an_outcome: (?i).*\boutcome\b.*
  multiple: ([A-Z]{0,3}[$£€¥] ?1|1,?0).*
  an_article: ^An? (?=[a-z])
  on_sampling: (?is).*\b(at random|random (sample|subset|\d[\d,]*)|randomly (sel|sam|cho|dr)\w+|(sub)?sampled|drew|subs(et|ample))\b.*
  denial: (?i)not
  substance: (?i).*[a-z]{3}(in|ine|ol|ase|ate|ide|ose|ium|gen)
  had: had (.+)
  state: were (.+)
  short_noun: (?i)(?!(an?|no|any|being|not|at|death|incomplete|non\S*) )(?!.*ing\b)\S+( \S+){0,2}|bleeding
  died: died( (within|in|by|during) (?!.* or ).*)?
  proper_words: (?!(The|Our|With|Without) )[A-Z]\w+( [a-z]{2,3})+( [A-Z][a-z]+( [a-z]{2,3})*){2}.*|(Hispanic|Arabic|Nordic|Pacific|Atlantic|Islamic|Catholic|Aboriginal|Section)\b.*|(?!(The|Our|With|Without) )[A-Z]\w+([ –-]| (of|for|and) (?=[A-Z]\w+ [A-Z]\w+ [A-Z]))[A-Z][a-z]+\b.*
  conjunction: .* (and|or) .*
  unit: (?i)\S*[/%°µμ²]\S*|[a-z]{0,3}[$£€¥] ?[\d,]+s?|(hundred|thousand|million)(s of)? \S+|% (of )?\w+|per (day|week|month|year|hour|minute|min)|.* units?|log\S*( \S+)?|z.?scores?|sds?|\S+ \S+/\S+|\S+/\S+ \S+|[a-z]{0,3}[$£€¥]|usd|eur|gbp|(\S+ ){1,2}(per|an?|each) \S+|year|month|week|day|hour|min|s|h|d|y|yr|[kmcdfp]?[gml]|lb|oz|in|mm ?hg|cm ?h2o|kpa|bpm|[ck]?gy|k?cal|db|k?hz|ms|mv|iu|[mn]?mol|[nk]m|cc|[kc]?j|mph|ppm|secs?|hrs?|wks?|mo|(?-i:[a-z-]{2,}[^su]s)|岁|天
  cluster_noun: (?i)(patient|participant|person|child|infant|mother|woman|family|household|hospital|centre|center|clinic|village|community|school|practice|district|area|site|ward|surgeon|physician|radiologist|donor|commune|region|country|county|town|city|subject|player|pair|team|litter|student|respondent)(?:[ _]?(?:id|identifier|number|code))?
  mere_code: "[A-Za-z]{0,2}[ _-]?\\d*|[IVX]+"
  a_sentence: (?i).*\b(we|was|were|is|are|had|has|have|came|come|took|met|meant|means|ran|began|drew|kept|gave|underwent|comprises|includes|contains|consists|[a-z]{2,}ed)\b.*
  no_main_verb: (?i)^\w+ed\b|\baged\b|\b(an?|the|of|from|in|with|two|three) (\w+ly )?\w+ed\b|\w+-\w+ed\b|\b(randomi[sz]|controll|anonymi[sz]|advanc|suspect|confirm|unit|elevat|undetermin|link|match|nest|pool|select|relat)ed\b(?! (\d+|all|the) (?!years))|, \w+ed\b|\b(treat|recruit|admitt|referr|enroll|collect|diagnos|follow|conduct|record|screen|publish|register|examin|operat|bas|distribut|hospitali[sz]|perform|obtain)ed (in|at|by|for|from|to|with|between|on|during|over)\b|\b(who|that|which) \w+|\(.*?\)
  on_competing_events: (?is).*\bcompet(ing|ed)\b.*
  years: (19|20)\d\d(\W\d+)?
  answer: (?i)yes|no
  centre_noun: (?i)(?:.*[ _])?(hospital|clinic|site|region|country|state|county|district|province|city|town|village|community|practice|school|ward|cohort|trial|laboratory|year|period|wave)(?:[ _]?(?:id|name|number|code)| of .*)?
  no_kind: \b(an?|existing|points|model)\b
  births: (?i).*\b(births|deliveries|pregnancies)
  clause: (?i)(?!.*\b(who|that|which)\b)(.*\b(is|was|has|had|have|are|were|does|did|ever|lives|smokes|uses|takes|works)\b.*|.*\?)
  adjective: (?i)(self-)?\w{2,}[^e]ed( (in|to|at|by|with|for|from|on) .*| elsewhere| abroad)?|out of work|(on|in) (the|an?) .*|(still |already |currently )?(diabetic|hypertensive|pregnant|obese|overweight|underweight|anaemic|(pre|post)menopausal|immunocompromised|homeless|unconscious|frail|febrile|symptomatic|comatose|alive|bedridden|illiterate)( (at|in|on|before|after|during) .*)?
  rate: per (\w+)
  logarithm: (?i)log ?(?:([2₂])|10|₁₀)( .*)?
  log_scale: (?i)log ?(2|₂|10|₁₀|e)?
  verb_first: (never \w+ed|had|were|did|left|died|withdrew|refused|declined|lacked|received|underwent|took|used|moved|lived|smoked|drank|reported) .*|never \w+ed|quit|died|withdrew|refused|declined
  ongoing: (still|not|currently|no longer) \w+ing\b.*
  gerund: (?i)(?!(bleed|smok|wheez|vomit|swell|hear|breath|wast|stunt|breastfeed|lif|liv|exist|last|worsen)ing)\w{2,}ing .+
  compass: (?i)(north|south|mid)?[ -]?(east|west)|north|south|midlands|united (states|kingdom)|netherlands|usa?|uk|(university|hospital|institute|college|department) (of|for) .*
  one_noun: (?i)(?!code|number|identifier|name)[a-z]{3,}[^s]
  grading: (?i).*\b(risk|group|class|category)
  age_scale: (?i)age( at .*| in .*)?( ?\(.*\))?
  open_ended: ([\d.,]+)( or \w+)
  favourable: (?i)(?!.*\b(no|non|not|poor|un\w+|failure|lack|loss|without|incomplete|delayed|death|relapse|adverse|inflammatory|early)\b).*\b(remission|(^|(treatment|complete|partial|clinical|objective|tumou?r|\w+ological|\w+ologic|sustained) )response|recovery|improvement|survival|success|cure|clearance|cessation|quitting|abstinence|engraftment|live birth|healing|freedom|linkage|(fall|reduction|decrease) in (seizure|symptom|pain)\w*|discharge home|return to work|(good|favou?rable) \w+)\b.*
  vague_sample: (?i)others?|elsewhere|rest|remainder
  on_outcome: (?i)the (primary |main )?(outcome|end ?point) (was|is) .*
  common_opening: (An?|The) .*|(All|Any|Adults?|Child|Children|Consecutive|Death|Patients|People|Participants|Men|Women|Primary|One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten)\b(?! [A-Z][a-z]).*
