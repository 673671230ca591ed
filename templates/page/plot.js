// A pair of axes, and the runs and marks that are drawn on them.

const MARKS = {
  start: { d: "M-4.5 -4.5h9v9h-9z", fill: "white", stroke: "#22303c", "stroke-width": 1.5 },
  goal: { d: "M0 -13L3.6 -5L12.4 -4L5.9 1.9L7.6 10.5L0 6.2L-7.6 10.5L-5.9 1.9L-12.4 -4L-3.6 -5z",
          fill: "#F0E442", stroke: "#22303c" },
  head: { d: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0z", stroke: "white" },
  failed: { d: "M0 -2.5L4.5 -7L7 -4.5L2.5 0L7 4.5L4.5 7L0 2.5L-4.5 7L-7 4.5L-2.5 0L-7 -4.5L-4.5 -7z", stroke: "white" },
};

const isPlaced = (point) => Boolean(point) && point.every(Number.isFinite);
const through = (points) => points.map((point, place) =>
  isPlaced(point) ? `${isPlaced(points[place - 1]) ? "L" : "M"}${point.map((each) => each.toFixed(1))}` : "").join("");

function mark(kind, point, fill = "#22303c") {
  return isPlaced(point) && svg("path", { class: kind, fill, ...MARKS[kind], transform: `translate(${point})` });
}

function arrow([x, y], angle, length) {
  return svg("path", { class: "arrow", d: `M7 0H${length}m-7 -4l7 4l-7 4`,
                       transform: `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})` });
}

// Round values from low to high, about `count` of them, each with its label.
function roundTicks(low, high, count, least = 0) {
  const rough = Math.max((high - low) / count, least), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= 0.75 * rough);
  const first = Math.ceil(low / step), length = clamp(Math.floor(high / step) - first + 1, 0, 20);
  return Array.from({ length }, (_, place) => [(first + place) * step, written((first + place) * step, 14)]);
}

// An axis knows its name, the share of its length at which a value lies, and its ticks.
function linear(name, [low, high]) {
  return { name, share: (value) => (value - low) / (high - low), value: (share) => low + share * (high - low),
           ticks: (count) => roundTicks(low, high, count) };
}

function logarithmic(name, limits) {
  const powers = linear(name, limits.map(Math.log10));
  const raised = (power) => [...String(power)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
  return { name, share: (value) => powers.share(Math.log10(value)),
           ticks: (count) => roundTicks(...limits.map(Math.log10), count, 1)
             .map(([power]) => [10 ** power, power ? `10${raised(power)}` : "1"]) };
}

function iterations(last, stretched) {
  const scale = stretched ? Math.log1p : (k) => k;
  const decades = (count) => [0, ...roundTicks(0.5, Math.log10(last), count, 1).map(([power]) => 10 ** power)];
  const ticks = (count) => (stretched ? decades(count) : roundTicks(0, last, count, 1).map(([k]) => k));
  return { name: "iteration", share: (k) => 0.02 + (0.95 * scale(k)) / scale(last),
           ticks: (count) => ticks(count).map((k) => [k, counted(k)]) };
}

class Plot {
  // It fills its host. With a `ratio` of width to height, it fills as much as it can in that shape.
  constructor(host, x, y, ratio) {
    const [width, height] = [host.clientWidth, host.clientHeight];
    const rows = y.ticks(Math.max(height / 70, 4));
    const margin = 30 + 6.5 * Math.max(3, ...rows.map(([, label]) => label.length));
    let [across, up] = [width - margin - 10, height - 44];
    if (ratio) [across, up] = [Math.min(across, up * ratio), Math.min(up, across / ratio)];
    const [left, top] = [margin + (width - margin - 10 - across) / 2, 6 + (height - 44 - up) / 2];
    Object.assign(this, { host, x, y, across, up, left, top });

    const label = (text, attributes) => svg("text", attributes, text);
    const columns = x.ticks(Math.max(across / 80, 2)).map(([value, text]) => [across * x.share(value), text]);
    const levels = rows.map(([value, text]) => [up * (1 - y.share(value)), text]);
    const grid = [...columns.map(([at]) => `M${at} 0V${up + 4}`), ...levels.map(([at]) => `M-4 ${at}H${across}`)];
    this.layer = svg("svg", { width: across, height: up });
    host.replaceChildren(svg("svg", { width, height, "aria-hidden": "true" },
      svg("g", { transform: `translate(${left} ${top})` },
        svg("path", { class: "grid", d: grid.join("") }),
        columns.map(([at, text]) => label(text, { x: at, y: up + 17 })),
        levels.map(([at, text]) => label(text, { x: -7, y: at + 4, class: "end" })),
        label(x.name, { x: across / 2, y: up + 34, class: "name" }),
        label(y.name, { class: "name", transform: `translate(${13 - margin} ${up / 2}) rotate(-90)` }),
        this.layer,
        svg("rect", { class: "frame", width: across, height: up }))));
  }

  at(x, y) {
    return [this.across * this.x.share(x), this.up * (1 - this.y.share(y))].map((each) => clamp(each, -1e6, 1e6));
  }

  // Where the pointer is, in pixels of the layer, if it is over it.
  pointer(event) {
    const box = this.host.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left - this.left, event.clientY - box.top - this.top];
    return x >= 0 && x <= this.across && y >= 0 && y <= this.up ? [x, y] : null;
  }

  values([x, y]) {
    return [this.x.value(x / this.across), this.y.value(1 - y / this.up)];
  }
}

const dashes = (path, width) => path.dash.map((length) => length * width).join(" ") || null;

// Each run as a faint whole, a line up to the chosen iteration, and a head.
class Strokes {
  constructor(layer, paths, pointsOf, dotted = false) {
    this.runs = paths.map((path) => {
      const points = pointsOf(path), stroke = path.colour;
      const far = (point, row) => row && row < 300 && Math.hypot(...point.map((each, axis) => each - points[row - 1][axis])) > 6;
      return { path, points, spaced: points.map((point, row) => dotted && far(point, row)),
               line: svg("path", { class: "run", stroke, "stroke-dasharray": dashes(path, 2) }),
               dots: svg("path", { class: "dots", stroke }) };
    });
    // Shorter runs lie on top, so that those which only stop sooner are seen too. Failures lie below.
    const stacked = [...this.runs].sort((a, b) => a.path.success - b.path.success || b.path.k.at(-1) - a.path.k.at(-1));
    this.heads = svg("g");
    layer.append(
      ...stacked.map(({ path, points }) => (path.success ? svg("path", { class: "ahead", stroke: path.colour, d: through(points) }) : "")),
      ...stacked.flatMap((run) => [run.line, run.dots]), this.heads);
  }

  show(rows) {
    this.rows = rows;
    this.heads.replaceChildren(...this.runs.map(({ path, points, spaced, line, dots }, place) => {
      const row = rows[place], passed = points.slice(0, row + 1);
      line.setAttribute("d", through(passed));
      dots.setAttribute("d", passed.map((point, k) => (spaced[k] ? `M${point}h0` : "")).join(""));
      return mark(row === path.k.length - 1 && !path.success ? "failed" : "head", points[row], path.colour) || "";
    }));
  }

  // The path and row that are drawn nearest to a point, if any is near.
  near([x, y]) {
    let [least, found] = [9, null];
    this.runs.forEach(({ path, points }, place) => points.slice(0, this.rows[place] + 1).forEach((point, row) => {
      const distance = Math.hypot(point[0] - x, point[1] - y);
      if (distance < least - 0.5) [least, found] = [distance, { path, row }];
    }));
    return found;
  }
}

// Show `words(event)` beside a mouse that is over the host.
function hover(host, words) {
  const tip = $("tip");
  host.onpointerleave = () => (tip.hidden = true);
  host.onpointermove = (event) => {
    const text = event.pointerType !== "touch" && !event.buttons && words(event);
    tip.hidden = !text;
    tip.textContent = text || "";
    tip.style.left = `${Math.min(event.clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  };
}

const named = (names, values, digits) => values.map((value, place) => `${names[place]} = ${written(value, digits)}`).join(", ");

function iterateWords(scene, found) {
  if (!found) return "";
  const { path, row } = found;
  return `${path.label}, iteration ${counted(path.k[row])}\n`
    + named([...scene.names, "f"], [...path.x, path.f].map((all) => all[row]));
}

// The colour at a share of the way along some evenly spaced shades, as red, green and blue.
function shade(shades, share) {
  const at = clamp(share, 0, 0.999) * (shades.length - 1), place = Math.floor(at);
  const part = (colour, channel) => parseInt(colour.slice(1 + 2 * channel, 3 + 2 * channel), 16);
  return [0, 1, 2].map((each) => part(shades[place], each) * (1 + place - at) + part(shades[place + 1], each) * (at - place));
}
