// Reads what was typed as `calibreport apply` reads a cell.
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

// 1.234 is in doubt only for those who group thousands with a point, and only if 1234 would get a risk too.
const pointsGroup = model.decimalComma || (0.5).toLocaleString().includes(",");

// Gives a `value`, perhaps with a `note`; or says that it is `missing`; or gives a `fault`.
function readNumber(typed, field, missingCodes) {
  const text = plainText(typed);
  const [, side, digits, percentSign] = text.replace(/^([<>])=/, "$1").match(/^([<≤>≥]?) ?(.*?) ?(%?)$/);
  const point = spelled(digits, "."), comma = spelled(digits, ",");
  const isCode = (code) => code === text || (!side && !percentSign && [point, comma].some((one) => one === spelled(code, ".")));
  if (model.missingWords.includes(text) || missingCodes.some(isCode)) return { missing: true };
  let value = Number.isNaN(point) ? comma : point;
  if (!Number.isFinite(value) || (percentSign && !field.percent)) return { fault: say("no_number") };
  const scaled = (number) => (field.percent ? Number((number / 100).toPrecision(15)) : number);
  const outside = (number, ends) => Boolean(ends) && (scaled(number) < ends[0] || scaled(number) > ends[1]);
  const differs = !Number.isNaN(comma) && comma !== value;
  if (differs && (digits.includes(",") || (pointsGroup && !outside(comma, field.limits)))) {
    return { fault: say("ambiguous", { thousands: digits.replace(/[.,]/, ""), decimal: `${digits}0` }) };
  }
  if (side && !model.detectionLimit) return { fault: say("no_detection_limit") };
  const below = side && "<≤".includes(side);
  if (side && (below ? scaled(value) > field.detectionLimits[0] : scaled(value) < field.detectionLimits[1])) {
    return { fault: say("band") };
  }
  if (below && model.detectionLimit === "half") value /= 2;
  if (outside(value, field.limits)) return { fault: say("far_beyond") };
  const beyond = outside(value, field.range);
  const notes = [side && say("taken_as", { value }), beyond && say("beyond")];
  return { value: scaled(value), note: notes.filter(Boolean).join(say("between_notes")), beyond };
}
