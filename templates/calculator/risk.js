// From the fields' values to a risk, by the stored equation and calibrator.
const state = model.state;
const expit = (z) => 1 / (1 + Math.exp(-z));
const logExpit = (z) => Math.min(z, 0) - Math.log1p(Math.exp(-Math.abs(z)));
const below = (cuts, x) => cuts.filter((cut) => cut < x).length;
const dot = (values) => values.reduce((sum, value, at) => sum + value * state.coefficients[at], 0);

function spline(x, knots) {
  const last = knots.at(-1), inside = Math.min(x, last);
  const cube = (knot) => Math.max(inside - knot, 0) ** 2 * (Math.max(inside - knot, 0) + 3 * (x - inside));
  const bend = (knot) => (cube(knot) - cube(knots.at(-2)) * (last - knot) / (last - knots.at(-2))) / (last - knots[0]) ** 2;
  return [x, ...knots.slice(0, -2).map(bend)];
}

// Each takes the logit, and the score on the scale that it was fitted to.
const calibrators = {
  none: expit,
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

function risksOf(values) {
  const factor = ([at, which]) => (model.fields[at].categories ? +(values[at] === which) : spline(values[at], model.fields[at].knots)[which]);
  const z = model.terms.reduce((sum, [weight, factors]) => sum + factors.map(factor).reduce((a, b) => a * b, weight), model.intercept);
  return { uncalibrated: expit(z), risk: calibrators[model.calibrator](z, model.scale === "logit" ? z : expit(z)) };
}
