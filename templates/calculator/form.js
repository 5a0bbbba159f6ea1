// Keeps the page true to the form: the risk is worked out again, or taken away, after every change.
const form = document.forms[0], controls = [...form.querySelectorAll(".entry")];
const setting = document.getElementById("set");
const rules = [...document.querySelectorAll(".rule")].map((rule) => rule.textContent);
const partOf = (control, selector) => control.closest(".field").querySelector(selector);
const percent = (risk) => (risk < 0.0005 ? say("lowest_risk") : risk >= 0.9995 ? say("highest_risk") : `${(100 * risk).toFixed(1)}%`);
const PAUSE = 900; // Milliseconds without a keystroke before a field is marked: 6 may be on its way to 60.
let pending;

function entered(control, field) {
  if (control.tagName === "SELECT") {
    return control.value === "missing" ? { missing: true } : control.value ? { value: Number(control.value) } : { empty: true };
  }
  if (partOf(control, ":checked")) return { missing: true };
  return control.value.trim() ? readNumber(control.value, field, control.dataset.missing.split("\n").filter(Boolean)) : { empty: true };
}

function read(control, at) {
  const field = model.fields[at], reading = entered(control, field);
  if (!reading.missing) return reading;
  if (field.fill === null) return { fault: say("cannot_fill") };
  return { missing: true, value: field.fill, note: control.closest(".field").dataset.filling };
}

// A rule is judged on what was recorded, once its fields are filled in.
function markIneligible(readings) {
  const values = readings.map(({ value, missing }) => (missing ? NaN : value ?? NaN));
  model.rules.forEach((tree, at) => {
    const used = tree ? fieldsIn(tree).map((field) => readings[field]) : [];
    if (!used.length || used.some(({ value }) => value === undefined)) return;
    const met = evaluate(tree, values);
    if (met === 0) used.forEach((one) => Object.assign(one, { ineligible: true, fault: say("ineligible", { rule: rules[at] }) }));
    if (Number.isNaN(met)) used.forEach((one) => Object.assign(one, { fault: say("needed", { rule: rules[at] }) }));
  });
}

// Gives the `risk`, if there is one, and the `lines` to stand below it.
function verdict(readings) {
  const listed = (message, wanted) => {
    const labels = controls.filter((_, at) => wanted(readings[at])).map((control) => control.labels[0].textContent);
    return labels.length > 0 && say(message, { fields: labels.join(say("between_fields")) });
  };
  if (readings.every(({ empty }) => empty)) return { lines: [say("begin")] };
  const obstacles = [
    setting?.value === "" && say("choose_setting"),
    listed("ineligible_fields", ({ ineligible }) => ineligible),
    listed("faulty_fields", ({ fault, ineligible }) => fault && !ineligible),
    listed("empty_fields", ({ empty }) => empty),
    readings.every(({ missing }) => missing) && say("nothing_recorded"),
  ];
  if (obstacles.some(Boolean)) return { lines: obstacles };
  const { fault, total, uncalibrated, risk } = risksOf(readings.map(({ value }) => value), setting?.value ?? 0);
  if (fault) return { lines: [fault] };
  const unchecked = rules.filter((_, at) => !model.rules[at]);
  const lines = [
    model.points && say("points", { total }),
    model.calibrator !== "none" && !model.margin && say("uncalibrated", { risk: percent(uncalibrated) }),
    listed("outlying_fields", ({ beyond }) => beyond),
    listed("missing_fields", ({ missing }) => missing),
    unchecked.length > 0 && say("unchecked", { rules: unchecked.join(say("between_rules")) }),
  ];
  return { risk, lines };
}

// A screen reader would repeat a text that is written again.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A closed list cuts off a long option, so that two may look alike. It is then repeated in full.
function showChosen(list) {
  const chosen = partOf(list, ".chosen"), text = list.selectedOptions[0].textContent;
  const ruler = document.createElement("canvas").getContext("2d"), style = getComputedStyle(list);
  ruler.font = `${style.fontSize} ${style.fontFamily}`;
  write(chosen, text);
  chosen.classList.toggle("cut-off", ruler.measureText(text).width > list.clientWidth - 3 * parseFloat(style.fontSize));
}

function mark(control, { fault, note }) {
  control.setAttribute("aria-invalid", Boolean(fault));
  control.closest(".field").classList.toggle("faulty", Boolean(fault));
  write(partOf(control, ".message"), fault || note || "");
  if (control.tagName === "SELECT") showChosen(control);
}

// The box in which someone is `typing` gets no new mark until they pause or leave it. The risk never waits.
function update(typing) {
  const answer = document.getElementById("risk"), readings = controls.map(read);
  markIneligible(readings);
  const { risk, lines } = verdict(readings);
  write(answer, risk === undefined ? "–" : percent(risk));
  answer.dataset.risk = risk ?? "";
  write(document.getElementById("note"), lines.filter(Boolean).join("\n"));
  controls.forEach((control, at) => {
    const waits = control === typing && readings[at].fault && control.getAttribute("aria-invalid") !== "true";
    mark(control, waits ? {} : readings[at]);
  });
  clearTimeout(pending);
  if (typing) pending = setTimeout(refresh, PAUSE);
}

const refresh = () => update(null);

form.addEventListener("input", ({ target }) => {
  const unrecorded = partOf(target, "[type=checkbox]");
  if (target === unrecorded && unrecorded.checked) partOf(target, ".entry").value = "";
  if (unrecorded && target !== unrecorded) unrecorded.checked = false;
  update(target.type === "text" ? target : null);
});
form.addEventListener("change", refresh);
setting?.addEventListener("change", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.tagName === "INPUT" && !event.isComposing) {
    event.preventDefault();
    (controls[controls.indexOf(partOf(event.target, ".entry")) + 1] ?? document.getElementById("answer")).focus();
  }
});
document.getElementById("clear").addEventListener("click", () => {
  form.reset();
  refresh();
  controls[0].focus();
});
// A browser may restore the fields after Back.
for (const event of ["pageshow", "resize", "beforeprint"]) window.addEventListener(event, refresh);
