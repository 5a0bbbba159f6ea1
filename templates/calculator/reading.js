// Reads what was typed as `calibreport apply` reads a cell, and judges the eligibility rules.
const plainText = (text) => text
  .replace(/[\uff01-\uff5e]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) - 0xfee0))
  .replace(/[−–]/g, "-").replace(/’/g, "'").replace(/\s+/g, " ").trim().toLowerCase();

// The number that `text` spells with this decimal mark, or NaN. The other mark may only group thousands.
function spelled(text, mark) {
  const grouping = `[${mark === "." ? "," : "."}' ]`;
  const whole = `(?:\\d+|[1-9]\\d{0,2}(${grouping})\\d{3}(?:\\1\\d{3})*)`;
  const form = new RegExp(`^[+-]?(?:${whole}(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[+-]?\\d{1,3})?$`);
  return form.test(text) ? Number(text.replace(new RegExp(grouping, "g"), "").replace(",", ".")) : NaN;
}

// Gives a `value`, perhaps with a `note`, or else a `fault`.
function readNumber(typed, field, missingCodes) {
  const text = plainText(typed);
  const [, side, digits, percentSign] = text.replace(/^([<>])=/, "$1").match(/^([<≤>≥]?) ?(.*?) ?(%?)$/);
  const point = spelled(digits, "."), comma = spelled(digits, ",");
  let value = Number.isNaN(point) ? comma : point;
  if (missingCodes.some((code) => code === text || (!side && spelled(code, ".") === value))) {
    return { fault: "This is the study’s code for a missing value. Enter the measurement." };
  }
  if (!Number.isFinite(value) || (percentSign && !field.percent)) return { fault: "Enter one number, with no unit." };
  if (digits.includes(",") && !Number.isNaN(comma) && comma !== value) {
    return { fault: `This could be ${comma} or ${point}. Type the one that you mean.` };
  }
  if (side && !model.detectionLimit) return { fault: "The study has no rule for a value beyond a detection limit. Enter a number." };
  if (side && "<≤".includes(side) && model.detectionLimit === "half") value /= 2;
  const notes = side ? [`Taken as ${value}, as in the study.`] : [];
  if (field.percent) value = Number((value / 100).toPrecision(15));
  const outside = (ends) => ends && (value < ends[0] || value > ends[1]);
  if (outside(field.limits)) return { fault: "This lies far beyond the development data. Check the value and its unit." };
  if (outside(field.range)) notes.push("This lies a little beyond the development data, so the risk is less certain.");
  return { value, note: notes.join(" "), outside: outside(field.range) };
}

const operations = {
  "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, "^": (a, b) => a ** b,
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
  "==": (a, b) => a === b, "!=": (a, b) => a !== b,
  negative: (a) => -a, not: (a) => a === 0, log: Math.log, exp: Math.exp, sqrt: Math.sqrt, min: Math.min, max: Math.max,
  and: (...all) => all.every(Boolean), or: (...all) => all.some(Boolean),
};

// A missing value makes the result NaN, unless the other side of `and` or `or` settles it.
function evaluate([sign, ...branches], values) {
  if (sign === "number") return branches[0];
  if (sign === "column") return model.fields[branches[0]].categories && values[branches[0]] < 0 ? NaN : values[branches[0]];
  const results = branches.map((branch) => evaluate(branch, values));
  if (sign === "and" && results.includes(0)) return 0;
  if (sign === "or" && results.some(Boolean)) return 1;
  return results.some(Number.isNaN) ? NaN : +operations[sign](...results);
}

const fieldsIn = ([sign, ...branches]) => (sign === "number" ? [] : sign === "column" ? branches : branches.flatMap(fieldsIn));
