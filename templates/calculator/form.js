// Keeps the page true to the form: the risk is worked out again, or taken away, after every change.
const form = document.forms[0], controls = [...form.querySelectorAll("input, select")];
const percent = (risk) => (risk < 0.0005 ? "below 0.1%" : risk >= 0.9995 ? "above 99.9%" : `${(100 * risk).toFixed(1)}%`);
const labelsOf = (chosen) => controls.filter(chosen).map((control) => control.labels[0].textContent).join(", ");
const LONG_OPTION = 28; // A phone's list cuts off a longer one.

function read(control, at) {
  if (!control.value.trim()) return { empty: true };
  if (control.tagName === "SELECT") return { value: Number(control.value) };
  return readNumber(control.value, model.fields[at], control.dataset.missing.split("\n").filter(Boolean));
}

function markIneligible(readings) {
  const values = readings.map(({ value }) => value ?? NaN), rules = document.querySelectorAll(".rule");
  model.rules.forEach((tree, at) => {
    const used = tree ? fieldsIn(tree).map((field) => readings[field]) : [];
    if (used.length && used.every(({ value }) => value !== undefined) && evaluate(tree, values) !== 1) {
      for (const reading of used) reading.fault = `Not eligible. The study needs ${rules[at].textContent}.`;
    }
  });
}

function show(control, reading) {
  control.setAttribute("aria-invalid", Boolean(reading.fault));
  const message = control.parentElement.querySelector(".message"), said = reading.fault || reading.note || "";
  if (message.textContent !== said) message.textContent = said; // Or a screen reader would repeat it.
  if (control.tagName === "SELECT") {
    const chosen = control.selectedOptions[0].textContent;
    control.parentElement.querySelector(".chosen").textContent = chosen.length > LONG_OPTION ? chosen : "";
  }
}

function update() {
  const answer = document.getElementById("risk"), note = document.getElementById("note");
  answer.textContent = "–";
  answer.dataset.risk = "";
  const readings = controls.map(read);
  markIneligible(readings);
  controls.forEach((control, at) => show(control, readings[at]));
  const [faulty, empty, outside] = ["fault", "empty", "outside"].map((key) => labelsOf((_, at) => readings[at][key]));
  if (faulty || empty) {
    const untouched = readings.every((reading) => reading.empty);
    note.textContent = faulty ? `Correct: ${faulty}.` : untouched ? "Fill in every field." : `Still to fill in: ${empty}.`;
    return;
  }
  const { risk, uncalibrated } = risksOf(readings.map(({ value }) => value));
  answer.textContent = percent(risk);
  answer.dataset.risk = risk;
  const before = model.calibrator !== "none" && !model.margin && `Before recalibration: ${percent(uncalibrated)}.`;
  note.textContent = [before, outside && `Beyond the development data: ${outside}.`].filter(Boolean).join(" ");
}

form.addEventListener("input", update);
form.addEventListener("change", update);
form.addEventListener("reset", () => setTimeout(update)); // The fields are cleared after this event.
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.tagName === "INPUT" && !event.isComposing) {
    event.preventDefault();
    (controls[controls.indexOf(event.target) + 1] ?? document.getElementById("answer")).focus();
  }
});
window.addEventListener("pageshow", update); // A browser may restore the fields after Back.
