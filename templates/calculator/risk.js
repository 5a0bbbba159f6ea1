// From the fields' values to a risk, by the stored equation and calibrator.
let state; // The calibrator's numbers, of which each updated set has its own.
const expit = (z) => 1 / (1 + Math.exp(-z));
const logit = (p) => Math.log(p) - Math.log1p(-p);
const logExpit = (z) => Math.min(z, 0) - Math.log1p(Math.exp(-Math.abs(z)));
// The logit of a Cox model's risk, 1 - survival ** exp(sum), kept finite as in the study.
const coxLogit = (survival, sum) => Math.log(Math.expm1(Math.min(-Math.log(survival) * Math.exp(Math.max(sum, -300)), 700)));
const below = (cuts, x) => cuts.filter((cut) => cut < x).length;
const dot = (values) => values.reduce((sum, value, at) => sum + value * state.coefficients[at], 0);

function spline(x, knots) {
  const last = knots.at(-1), inside = Math.min(x, last);
  const cube = (knot) => Math.max(inside - knot, 0) ** 2 * (Math.max(inside - knot, 0) + 3 * (x - inside));
  const bend = (knot) => (cube(knot) - cube(knots.at(-2)) * (last - knot) / (last - knots.at(-2))) / (last - knots[0]) ** 2;
  return [x, ...knots.slice(0, -2).map(bend)];
}

const operations = {
  "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, "^": (a, b) => a ** b,
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
  "==": (a, b) => a === b, "!=": (a, b) => a !== b,
  negative: (a) => -a, not: (a) => a === 0, log: Math.log, exp: Math.exp, sqrt: Math.sqrt, min: Math.min, max: Math.max,
  and: (...all) => all.every(Boolean), or: (...all) => all.some(Boolean),
  nth: (at, ...numbers) => numbers[at], bend: (x, which, ...knots) => spline(x, knots)[which],
};

// A missing value makes the result NaN, unless the other side of `and` or `or` settles it.
function evaluate([sign, ...branches], values) {
  if (sign === "number") return branches[0];
  if (sign === "column") return values[branches[0]];
  const results = branches.map((branch) => evaluate(branch, values));
  if (sign === "present") return +!Number.isNaN(results[0]);
  if (sign === "and" && results.includes(0)) return 0;
  if (sign === "or" && results.some(Boolean)) return 1;
  return results.some(Number.isNaN) ? NaN : +operations[sign](...results);
}

const fieldsIn = ([sign, ...branches]) => (sign === "number" ? [] : sign === "column" ? branches : branches.flatMap(fieldsIn));

// Each takes the logit, and the score on the scale that it was fitted to.
const calibrators = {
  temperature: (z) => expit(z / state.temperature),
  intercept: (z) => expit(z + dot([1])),
  platt: (z) => expit(dot([1, z])),
  beta: (z) => expit(dot([1, logExpit(z), -logExpit(-z)])),
  spline: (z) => expit(dot([1, ...spline(z, state.knots)])),
  histogram: (z, score) => state.rates[below(state.cuts, score)],
  isotonic(z, score) {
    const [knots] = state.knots, [rates] = state.rates, at = below(knots, score);
    const rate = at === 0 ? rates[0] : at === knots.length ? rates.at(-1)
      : rates[at - 1] + (rates[at] - rates[at - 1]) * (score - knots[at - 1]) / (knots[at] - knots[at - 1]);
    return Math.min(Math.max(rate, state.margin), 1 - state.margin);
  },
  venn_abers(z, score) {
    const upper = state.upper[below(state.upper_until, score)];
    return upper / (1 - state.lower[state.lower_from.filter((cut) => cut <= score).length] + upper);
  },
};

// Gives the `total` of the terms, the `uncalibrated` risk and the `risk`, or else a `fault`.
function risksOf(values, set) {
  state = model.states[set];
  const terms = model.terms.map(([weight, factors]) => factors.reduce((product, tree) => product * evaluate(tree, values), weight));
  let total = terms.reduce((sum, term) => sum + term, model.intercept);
  if (!Number.isFinite(total)) return { fault: say("no_result") };
  if (model.published) total = Number(total.toFixed(12)); // So that a total on the edge of a band falls as in the study.
  const band = model.bands.filter(([lowest]) => lowest <= total).at(-1);
  if (model.bands.length && !band) return { fault: say("below_bands", { total }) };
  const logOdds = model.baselineSurvival ? coxLogit(model.baselineSurvival, total) : total;
  const uncalibrated = band ? band[1] : expit(logOdds);
  if (model.calibrator === "none") return { total, uncalibrated, risk: uncalibrated };
  const onLogits = model.scale === "logit";
  const [to, within] = state.bound ?? [model.clip, model.clip];
  const z = onLogits && !band ? logOdds : logit(uncalibrated < within ? to : uncalibrated > 1 - within ? 1 - to : uncalibrated);
  return { total, uncalibrated, risk: calibrators[model.calibrator](z, onLogits ? z : uncalibrated) };
}
