// Explore. `state` holds the form's texts by name; the address mirrors it, and the server is sent it.

const TYPING = 30;  // milliseconds of quiet before what is typed is sent
const MOST_VARIABLES = 12;  // rows of the form
const MEASURES = { target: ["Target for f", "0"], patience: ["Iterations", "50"], time: ["Seconds", "0.1"] };
const form = $("choices");
let state = {}, variables = [], unused = [], wanted;  // `wanted` is an iteration, if not the last

const view = new View(() => remember(), (k, kept) => {
  wanted = k;
  if (!kept) update(TYPING);
});
const runs = new Asker("explore", answered, $("explore"));
const steps = new Asker("working", (reply) => showSteps($("steps"), reply), $("steps"));
const remember = (anew = false) => address({ ...state, k: wanted >= 0 ? view.place : "" }, anew);
const methods = () => (state.method || "gd").split(",");
const without = (pattern) => Object.fromEntries(Object.entries(state).filter(([name]) => !pattern.test(name)));

function fillForm() {
  for (const field of form.elements) {
    if (field.type === "checkbox") field.checked = field.name === "method" ? methods().includes(field.value) : Boolean(state[field.name]);
    else if (field.name && field.value !== (state[field.name] ?? "")) field.value = state[field.name] ?? "";
  }
  for (const name of ["lr", "search", "stop"]) form.elements[name].disabled = unused.includes(name);
  const [label, usual] = MEASURES[state.stop] ?? ["Tolerance", "1e-6"], { tolerance } = form.elements;
  tolerance.disabled = unused.includes("stop") || !given.rules[state.stop];
  tolerance.placeholder = given.rules[state.stop] ? usual : "";
  $("tolerance-name").textContent = label;

  const example = given.examples.find((each) => each.form.f === state.f);
  $("lesson").textContent = example?.lesson ?? "";
  given.examples.forEach((each, place) => $("examples").children[place].setAttribute("aria-pressed", each === example));
}

function request() {
  return { ...state, tolerance: state.tolerance || form.elements.tolerance.placeholder, k: wanted > 0 ? String(wanted) : "" };
}

function update(delay = 0) {
  fillForm();
  runs.ask(request(), delay);
  if (!$("steps").hidden) steps.ask(state, delay);
}

// Make a change. Back undoes it, and with it any that only went on from it.
function change(next, goesOn = false, delay = 0) {
  if (!goesOn) remember();  // The address may be behind what was typed.
  [state, wanted] = [next, undefined];
  if (!goesOn) remember(true);
  update(delay);
}

function restore() {
  const { k, ...rest } = addressed();
  [state, wanted, edited] = [Object.keys(rest).length ? rest : given.examples[0].form, Number(k), null];
  update();
}

function answered({ reading, scene, error, start, command }) {
  if (reading) {
    showLines($("as-read"), reading.formula);
    showLines($("gradient"), reading.gradient);
    showVariables(reading.variables);
    unused = reading.unused;
    fillForm();
    $("sized").hidden = !reading.sized;
  }
  $("hints").textContent = reading?.hints.join("\n") ?? "";
  $("reading").hidden = !reading;
  $("explore").classList.toggle("refused", Boolean(error));
  $("copy").disabled = $("download").disabled = Boolean(error);
  $("copy").textContent = "Copy the command";
  refuse(error);
  if (scene) {
    view.load(scene, wanted);
    $("command").replaceChildren(...command.split(/(?<= )(--[a-z-]+)/).map((part, place) => (place % 2 ? html("b", {}, part) : part)));
    for (const name of variables) form.elements[`start.${name}`].placeholder = start[name] ?? "default";
    $("zoom-fit").disabled = !Object.keys(state).some((name) => /^(from|to)\./.test(name));
    $("status").textContent = scene.paths.map((path) => `${path.label}: ${path.ending}, ${path.report[0].lines}.`).join(" ");
  }
  view.settle();
  document.body.dataset.ready = "true";
}

// An error stands below its field or, if it names none, below the one in use. The top may be out of sight.
function refuse(error) {
  const field = [...form.elements].find((each) => each.name && each.name === error?.field);
  const row = error && (field ?? document.activeElement).closest("#choices > :not(#error)");
  const before = row || $("hints");
  if (before.nextElementSibling !== $("error")) before.after($("error"));
  showError($("error"), error, field);
}

function showVariables(names) {
  if (`${names.slice(0, MOST_VARIABLES)}` === `${variables}`) return;
  variables = names.slice(0, MOST_VARIABLES);
  const cell = (name, kind, label) => html("td", {}, html("input", { name: `${kind}.${name}`, "aria-label": label, autocomplete: "off" }));
  $("variables").tBodies[0].replaceChildren(...variables.map((name) => html("tr", {}, html("th", { scope: "row" }, name),
    cell(name, "start", `Start of ${name}`), cell(name, "low", `${name} at least`), cell(name, "high", `${name} at most`))));
}

// The form

let edited = null;  // the field that is being typed in

$("explore").addEventListener("input", ({ target }) => {
  if (target.form !== form) return;
  const ticked = () => [...form.querySelectorAll(`[name=${target.name}]:checked`)].map((box) => box.value).join();
  // What the map has set, of the window and of an array's elements, may not suit what is typed.
  const stale = { f: /^(from|to)\.|\[/, size: /\[/, start: /^start.*\[/, stop: /^tolerance$/ }[target.name.split(".")[0]];
  const next = { ...(stale ? without(stale) : state), [target.name]: target.type === "checkbox" ? ticked() : target.value };
  if (target.type !== "text") return change(next);
  change(next, edited === target, TYPING);
  edited = target;
});
$("explore").addEventListener("focusout", () => (edited = null));
form.onsubmit = (event) => event.preventDefault();

$("examples").append(...given.examples.map(({ name, form: chosen }) =>
  html("button", { type: "button", class: "chip", click: () => change(chosen) }, name)));

$("show-steps").onclick = () => {
  $("steps").hidden = !$("steps").hidden;
  $("show-steps").setAttribute("aria-expanded", !$("steps").hidden);
  if (!$("steps").hidden) steps.ask(state);
};

$("copy").onclick = async () => {
  getSelection().selectAllChildren($("command"));
  // Only a page on this machine is given the clipboard.
  const copied = navigator.clipboard ? await navigator.clipboard.writeText($("command").textContent).then(() => true, () => false) : document.execCommand("copy");
  $("copy").textContent = copied ? "Copied" : "Press Ctrl+C to copy";
};

$("download").onclick = async () => {
  const { source, error } = await ask("module", { ...request(), run: String($("shown-run").selectedIndex + 1) });
  if (error) return refuse(error);
  const href = URL.createObjectURL(new Blob([source], { type: "text/x-python" }));
  html("a", { href, download: "objective.py" }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
};

// The map

let dragging = false;

// A value, to the digits that a pixel can tell.
function rounded(value, [low, high], parts) {
  const step = 10 ** Math.floor(Math.log10((high - low) / parts));
  return String(Number((Math.round(value / step) * step).toPrecision(15)));
}

// The fields that show the map from one corner to another.
function framing(window, write = String) {
  return Object.fromEntries(axisNames(view.scene).flatMap((name, axis) =>
    ["from", "to"].map((side, end) => [`${side}.${name}`, write(window[axis][end], window[axis])])));
}

// The map stays still while the start moves.
function startAt(values, goesOn) {
  const { window } = view.scene, names = axisNames(view.scene);
  const start = names.map((name, axis) => [`start.${name}`, rounded(values[axis], window[axis], 100)]);
  change({ ...state, ...framing(window, (side, sides) => rounded(side, sides, 100)), ...Object.fromEntries(start) }, goesOn);
}

function zoom(factor) {
  const window = view.scene.window.map(([low, high]) => [-1, 1].map((way) => (low + high) / 2 + (way * factor * (high - low)) / 2));
  change({ ...state, ...framing(window, (side, sides) => rounded(side, sides, 100)) });
}

function startUnder(event, goesOn) {
  const point = view.map.plot.pointer(event);
  if (point) startAt(view.map.plot.values(point), goesOn);
  return Boolean(point);
}

// A mouse drags the start. A finger scrolls the page, and only its tap counts.
$("map").addEventListener("pointerdown", (event) => {
  dragging = event.pointerType === "mouse" && event.button === 0 && startUnder(event, false);
  if (dragging) $("map").setPointerCapture(event.pointerId);
});
$("map").addEventListener("pointermove", (event) => dragging && startUnder(event, true));
$("map").addEventListener("pointerup", (event) => {
  if (event.pointerType !== "mouse") startUnder(event, false);
  dragging = false;
});
$("map").addEventListener("keydown", (event) => {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  if (!way || event.altKey || !view.scene.start) return;
  event.preventDefault();
  const { window, start } = view.scene;
  startAt(axisNames(view.scene).map((name, axis) => {
    const typed = Number(state[`start.${name}`] || NaN);  // The scene may be a key press behind.
    return (Number.isFinite(typed) ? typed : start.at[axis]) + (way[axis] * (window[axis][1] - window[axis][0])) / 40;
  }), event.repeat);
});
$("zoom-in").onclick = () => zoom(1 / 2);
$("zoom-out").onclick = () => zoom(2);
$("zoom-fit").onclick = () => change(without(/^(from|to)\./));

addEventListener("popstate", restore);
restore();
