// Practise. A question is a formula that was typed or, with a teacher's key, its number there.

const TYPING = 150;  // milliseconds of quiet before what is typed is sent
const VERDICTS = { correct: ["Correct.", "green"], wrong: ["Not yet.", "red"], undecided: ["Undecided.", "yellow"] };
const form = $("form");
const questions = given.questions?.map((name, place) => ({ name, form: { question: String(place + 1) } }))
  ?? given.exercises.map((f) => ({ name: f, form: { f } }));
const drafts = new Map();  // the answers so far, by question. They last as long as the page.
let state = {};

const readings = new Asker("read", answered, $("practise"));
const checks = new Asker("check", answered, $("practise"));
const solutions = new Asker("solve", (reply) => showSteps($("steps"), reply), $("steps"));
const nameOf = ({ question, f, ask }) => `${question ?? f} ${ask ?? ""}`;
const current = () => questions.findIndex((each) => nameOf(each.form) === nameOf(state));
const request = () => ({ ...state, answer: $("answer").value });

function restore() {
  const found = addressed();
  state = (given.questions ? "question" : "f") in found ? found : questions[0].form;
  for (const name of given.questions ? [] : ["f", "ask"]) form.elements[name].value = state[name] ?? "";
  $("answer").value = drafts.get(nameOf(state)) ?? "";
  showSolution(false);
  update(0);
}

function choose(place) {
  address(questions[place].form, true);
  restore();
  $("answer").focus({ preventScroll: true });
}

// A verdict is on what was checked, and goes as soon as that changes.
function update(delay) {
  checks.drop();
  $("verdict").replaceChildren();
  [...$("questions").children].forEach((chip, place) => chip.setAttribute("aria-pressed", place === current()));
  readings.ask(request(), delay);
}

function answered({ question, asked, answer, error, verdict, feedback }) {
  if (question || error.field !== "answer") {
    showLines($("question"), question ?? []);
    $("asked").textContent = asked ?? "";
  }
  $("title").textContent = given.questions?.[current()] ?? "";
  showLines($("answer-read"), answer ?? []);
  showError($("error"), error, error?.field ? form.elements.namedItem(error.field) : null);
  if (verdict) {
    const [word, tone] = VERDICTS[verdict] ?? VERDICTS.undecided;
    $("verdict").replaceChildren(html("p", { class: tone }, html("strong", {}, word), " ", html("span", {}, feedback)));
    if (verdict === "correct") $("questions").children[current()]?.classList.add("done");
  }
  document.body.dataset.ready = "true";
}

function showSolution(shown) {
  solutions.drop();
  $("steps").replaceChildren();
  $("steps").hidden = !shown;
  $("solve")?.setAttribute("aria-expanded", shown);
  if (shown) solutions.ask(state);
}

form.oninput = ({ target }) => {
  if (target.name === "answer") drafts.set(nameOf(state), target.value);
  else {
    address((state = { ...state, [target.name]: target.value }));
    showSolution(false);
  }
  update(TYPING);
};
form.onsubmit = (event) => {
  event.preventDefault();
  readings.drop();
  checks.ask(request());
};
$("questions").append(...questions.map(({ name }, place) =>
  html("button", { type: "button", class: "chip", title: name, click: () => choose(place) }, name)));
$("next").onclick = () => choose((current() + 1) % questions.length);
$("solve")?.addEventListener("click", () => showSolution($("steps").hidden));

addEventListener("popstate", restore);
restore();
