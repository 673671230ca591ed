// Asking the server, and showing what it refused.

const given = JSON.parse($("given").textContent);
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

async function ask(job, form) {
  try {
    const response = await fetch(`/${job}`, { method: "POST", body: JSON.stringify(form), headers: { "Content-Type": "application/json" } });
    return JSON.parse(await response.text(), unpacked);
  } catch {
    return { error: { message: "The server does not answer. Is symgd serve still running?" } };
  }
}

// A line of questions, of which only the newest counts. A new one waits a little for the one
// before it, so that typing or dragging sends no more than the server can answer.
class Asker {
  constructor(job, answered, host) {
    Object.assign(this, { job, answered, host, newest: 0, shown: 0, open: 0 });
  }

  async ask(form, delay = 0) {
    const turn = ++this.newest;
    this.host.setAttribute("aria-busy", "true");
    if (delay) await sleep(delay);
    if (this.open) await (this.open < 2 ? Promise.race([this.reply, sleep(500)]) : this.reply);
    if (turn !== this.newest) return;
    this.open++;
    const reply = await (this.reply = ask(this.job, form));
    this.open--;
    if (turn <= this.shown || (reply.error && turn !== this.newest)) return;
    this.shown = turn;
    this.answered(reply);
    if (turn === this.newest) this.host.removeAttribute("aria-busy");
  }

  // Let no answer that is still on its way be shown.
  drop() {
    this.shown = ++this.newest;
    this.host.removeAttribute("aria-busy");
  }
}

// The reader points with a ^ under a line. Here that place is marked, and its mends can be clicked.
function showError(host, error, field) {
  for (const each of document.querySelectorAll("[aria-invalid]")) each.removeAttribute("aria-invalid");
  host.replaceChildren();
  if (!error) return;
  field?.setAttribute("aria-invalid", "true");
  const [, cause, line, indent, rest] = error.message.match(/^(.*)\n {2}(.*)\n {2}( *)\^\n?([^]*)$/) ?? [, error.message];
  host.append(html("p", {}, cause[0].toUpperCase() + cause.slice(1)));
  if (line === undefined) return;
  const letters = [...line], at = indent.length, [heading, ...mends] = rest.split("\n").map((each) => each.trim());
  const whole = line === field?.value.trim();
  const mend = (text) => () => {
    field.value = text;
    field.focus();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  host.append(html("p", { class: "pointed" },
    html("code", {}, letters.slice(0, at).join(""), html("mark", {}, letters[at] ?? " "), letters.slice(at + 1).join("")),
    heading && html("span", {}, heading),
    mends.map((text) => (whole ? html("button", { type: "button", click: mend(text) }, html("code", {}, text)) : html("code", {}, text)))));
}

function showSteps(host, { steps, error }) {
  host.replaceChildren(...(error ? [html("p", { class: "remark" }, error.message)] : steps.map(([label, value, rule]) =>
    html("div", { class: label ? "first" : null }, html("span", {}, typeset(label)),
      html("span", { class: "line" }, typeset(value)), html("span", { class: "rule" }, typeset(rule))))));
}
