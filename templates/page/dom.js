// Making elements, and writing numbers. Text is only ever added as text.
"use strict";

const $ = (id) => document.getElementById(id);

function maker(namespace) {
  return (tag, attributes = {}, ...children) => {
    const made = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") made.addEventListener(name, value);
      else if (value !== undefined && value !== null) made.setAttribute(name, value);
    }
    made.append(...children.flat().filter((child) => child || child === 0));
    return made;
  };
}
const html = maker("1999/xhtml");
const svg = maker("2000/svg");
const mathml = maker("1998/Math/MathML");

// A line from symgd/pictures/maths.py: a tree of MathML, or plain text.
function typeset(line) {
  const grown = (tree) => (typeof tree === "string" ? tree : mathml(tree[0], tree[1], tree.slice(2).map(grown)));
  return typeof line === "string" ? line && html("code", {}, line) : grown(line);
}

function showLines(host, lines) {
  host.replaceChildren(...lines.map((line) => html("span", { class: "line" }, typeset(line))));
}

// For JSON.parse: long lists of numbers come as bytes.
function unpacked(_, value) {
  if (typeof value?.float64 !== "string") return value;
  const text = atob(value.float64), bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return Array.from(new Float64Array(bytes.buffer));
}

function written(value, digits = 6) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "undefined" : value > 0 ? "∞" : "−∞";
  const short = Number(value.toPrecision(digits)), size = Math.abs(short);
  const text = size && (size < 1e-3 || size >= 1e6) ? short.toExponential() : String(short);
  return text.replace("e+", "e").replace(/^-/, "−");
}

const counted = (count) => count.toLocaleString("en");
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// The address holds the state after its #, which a browser sends to no server.
const addressed = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(state, remember = false) {
  const given = new URLSearchParams(Object.entries(state).filter(([, value]) => value !== ""));
  // A link is easier to read with these as they are. One that ended in a bracket would lose it in a mail.
  const hash = `#${given}`.replace(/%(2C|2F|3A)/g, decodeURIComponent);
  if (hash !== (location.hash || "#")) history[remember ? "pushState" : "replaceState"](null, "", hash);
}
