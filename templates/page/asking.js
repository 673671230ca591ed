// Asking the server, and showing what it refused.

const given = JSON.parse($("given").textContent);
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

async function ask(job, form, signal) {
  try {
    const response = await fetch(`/${job}`, { method: "POST", body: JSON.stringify(form), headers: { "Content-Type": "application/json" }, signal });
    return JSON.parse(await response.text(), unpacked);
  } catch {
    return { error: { message: "The server does not answer. Is symgd serve still running?" } };
  }
}

// A line of questions, of which only the newest counts. A new one waits a little for the one
// before it and then withdraws it, so that typing or dragging sends no more than the server can answer.
class Asker {
  constructor(job, answered, host) {
    Object.assign(this, { job, answered, host, newest: 0 });
  }

  async ask(form, delay = 0) {
    const turn = ++this.newest;
    this.host.setAttribute("aria-busy", "true");
    if (delay) await sleep(delay);
    await Promise.race([this.reply, sleep(500)]);
    if (turn !== this.newest) return;
    this.open?.abort();
    const { signal } = (this.open = new AbortController());
    const reply = await (this.reply = ask(this.job, form, signal));
    if (signal.aborted || (reply.error && turn !== this.newest)) return;
    this.answered(reply);
    if (turn === this.newest) this.host.removeAttribute("aria-busy");
  }

  // Let no answer that is still on its way be shown.
  drop() {
    this.newest++;
    this.open?.abort();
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
  const sentence = (text) => html("p", {}, text[0].toUpperCase() + text.slice(1));
  if (line === undefined) return host.append(sentence(cause));
  // Constraints are read after the formula, which is no part of their field.
  const typed = field?.value.trim(), whole = Boolean(typed) && line.endsWith(typed);
  const before = whole ? line.slice(0, -typed.length) : "", own = (text) => text.replace(before, "").trim();
  const letters = [...line.slice(before.length)], at = Math.max(indent.length - [...before].length, 0);
  const [heading, ...mends] = rest.split("\n").map(own);
  host.append(sentence(whole ? cause.replace(/^Column \d+/, `Column ${at + 1}`) : cause));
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
