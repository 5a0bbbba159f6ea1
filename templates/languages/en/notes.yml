# What a table says below itself of one of its results.
exact: A difference marked “exact” was zero in the data and in every bootstrap sample.
pinned: Expected to be near its ideal value under this design, so not evidence of good calibration.
some_replicates: The interval rests on the bootstrap samples in which the measure existed.
unpaired: The interval treats the two estimates as unpaired, which is conservative.
opposite_limits: "Not paired: the interval comes from opposite limits of the two estimates’ intervals, which is conservative."
moved: Depends on the values that replaced risks at or very near 0% or 100%.
not_estimable: Not estimable.
converted: After conversion of the score to risks.

# By the code of a note in the results.
codes:
  not_estimable: "Not estimable: {reason}."
  missing_replicates: Did not exist in {count} of {total} bootstrap samples.
  missing_folds: Did not exist in {count} of {total} folds.
  too_few_replicates: "No interval: the value did not exist in too many bootstrap samples."
  degenerate: "No interval: the value was the same in every bootstrap sample."
  inflated: "No interval: noise inflates this measure, so a bootstrap interval would not hold its nominal coverage."
  many_classes: "No interval: with this many classes, this measure is given as an estimate alone."
  same: The same in both arms by construction.
  corrected: "No interval: the bootstrap samples of an optimism correction do not give its sampling error."
  not_corrected: "Not corrected: noise inflates this measure, and more so in a bootstrap sample, which repeats rows."
  out_of_bag: "No interval: the spread over bootstrap samples is not the sampling error of their mean."
  unstable: "Withheld: it varied too widely between bootstrap samples for their mean to be of use."
  square_root: On the square-root scale, so that any {centre} with few events or none could be included.
  spread: "No interval: it describes these {count} runs."
  some_centres: From the {count} of {total} {centres} in which it had a finite standard error.
  separation: "Not estimable because of separation: the value is the substitute that was used."
  reversed: No finite positive temperature is optimal, so the value is the bound of the search.
  bound: The optimum lies beyond the search, so the value is its bound.
  constant: The scores did not vary, so the data do not determine this value.
  unconverged: The search stopped before it converged.
  aliased: "Dropped: the other terms determine this column."
  refitted_intercept: Refitted after Firth’s penalty, so that the mean risk is the event rate.
  straightened: "Linear: there were fewer than three distinct knots for a spline."
  side_ends_early: On one side of the threshold, follow-up ended before the horizon; its last estimate stands.
  centring: It makes the sum 0 with each predictor at its median or reference.
  unbounded: No finite estimate exists, as for a category without events. This is where the search stopped.
  small_group: "Withheld: the group has fewer than {count} rows."
  small_cell: "Withheld: a count below {count} could be worked out from it."
  one_cluster: "No interval or test: without one of the clusters, this could not be estimated."
  few_clusters: "No overall test: the clusters are too few for the terms of this predictor."
  tied_quartiles: The quartiles are equal, so a knot is set against them.

# Why a value was not estimable. Each key is a reason as the result files give it, in every language.
reasons:
  there were no rows: there were no rows
  only one class was observed: only one class was observed
  only one class was predicted or observed: only one class was predicted or observed
  no events were expected: no events were expected
  there were no events: there were no events
  there were no non-events: there were no non-events
  no risk reached the threshold: no risk reached the threshold
  no risk was below the threshold: no risk was below the threshold
  there were no events and no risk reached the threshold: there were no events and no risk reached the threshold
  the risks of events and non-events did not overlap (separation), or did not vary: the risks of events and non-events did not overlap (separation), or did not vary
  no pair could be compared: no pair could be compared
  the regression had no finite solution: the regression had no finite solution
  follow-up ended before the horizon: follow-up ended before the horizon
  a chosen threshold does not say what a false positive costs: a chosen threshold does not say what a false positive costs
  a score gives no risks: a score gives no risks
  fewer than 3 centres had an estimate with a standard error: fewer than three centres had an estimate with a standard error
