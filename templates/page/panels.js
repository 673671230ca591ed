// The flat panels. Each is drawn once, and returns a function that shows one row of each path.

// Outlines from symgd/pictures/outlines.py, stretched over a plot.
function outlined(plot, side, ...shapes) {
  return svg("g", { class: "outlines", transform: `matrix(${plot.across / side} 0 0 ${-plot.up / side} 0 ${plot.up})` }, ...shapes);
}

const fenceLine = (fence, d) => svg("path", { class: fence.area ? "fence" : "fence equal", d, "stroke-dasharray": dashes(fence, 1.8) });

function limitsOn(plot, { side, fences }) {
  return outlined(plot, side,
    svg("g", { class: "outside" }, fences.map((fence) => fence.area && svg("path", { d: fence.area }))),
    fences.map((fence) => fenceLine(fence, fence.line)));
}

function holesOn(plot, ground) {
  return outlined(plot, ground.side, svg("path", { class: "undefined", d: ground.undefined }));
}

const bandColour = (ground, place) => `rgb(${shade(ground.shades, place / Math.max(ground.bands.length - 1, 1))})`;

// The start and the goal lie under the heads.
function landmarks(scene, strokes, place) {
  const marks = ["goal", "start"].map((kind) => scene[kind] && mark(kind, place(...scene[kind].at)));
  strokes.heads.before(...marks.filter(Boolean));
}

const columnsOf = (columns, place) => columns[0].map((_, row) => place(...columns.map((all) => all[row])));
const isMoving = (path, row) => row < path.k.length - 1 && row < path.spots[0].length;

const axisNames = (scene) => scene.axes.map((place) => scene.names[place]);

function drawMap(host, scene) {
  const { ground, paths } = scene, names = axisNames(scene);
  const [across, up] = scene.window.map(([low, high]) => high - low);
  const plot = new Plot(host, linear(names[0], scene.window[0]), linear(names[1], scene.window[1]), scene.square && across / up);
  const bands = ground.bands.map((d, place) => svg("path", { class: "band", d, fill: bandColour(ground, place), "data-band": place }));
  plot.layer.append(holesOn(plot, ground), outlined(plot, ground.side, bands), limitsOn(plot, ground));
  const strokes = new Strokes(plot.layer, paths, (path) => columnsOf(path.spots, (x, y) => plot.at(x, y)), true);
  landmarks(scene, strokes, (x, y) => plot.at(x, y));
  const arrows = plot.layer.appendChild(svg("g"));

  hover(host, (event) => {
    const point = plot.pointer(event), band = Number(event.target.dataset.band);
    const height = band >= 0 ? `f is from ${written(ground.levels[band])} to ${written(ground.levels[band + 1])}` : "f is undefined";
    return point && (iterateWords(scene, strokes.near(point)) || `${named(names, plot.values(point), 4)}\n${height}`);
  });
  return { plot, show(rows) {
    strokes.show(rows);
    arrows.replaceChildren(...strokes.runs.map(({ path, points }, place) => {
      const row = rows[place], [u, v] = scene.axes.map((axis) => -scene.sign * path.slopes[axis][row]);
      const angle = Math.atan2((-v * plot.up) / up, (u * plot.across) / across);
      return isMoving(path, row) && (u || v) && isPlaced([angle, ...points[row]]) ? arrow(points[row], angle, 48) : "";
    }));
  } };
}

function drawCurve(host, scene) {
  const { ground, names, paths } = scene, [low, high] = scene.heights, room = (high - low) / 16;
  const plot = new Plot(host, linear(names[0], scene.window[0]), linear("f", [low - room, high + room]));
  const z = ground.curve, xOf = (place) => plot.x.value(place / (z.length - 1));
  const atPole = (place) => Math.max(z[place - 1], z[place]) > high && Math.min(z[place - 1], z[place]) < low;
  const points = z.flatMap((f, place) => [...(atPole(place) ? [null] : []), plot.at(xOf(place), f)]);
  const tangents = svg("g");
  plot.layer.append(holesOn(plot, ground), limitsOn(plot, ground), svg("path", { class: "curve", d: through(points) }), tangents);
  const strokes = new Strokes(plot.layer, paths, (path) => columnsOf(path.spots, (x, f) => plot.at(x, f)), true);
  landmarks(scene, strokes, (x, f) => plot.at(x, f));

  hover(host, (event) => {
    const point = plot.pointer(event);
    if (!point) return "";
    const place = Math.round((point[0] / plot.across) * (z.length - 1)), inView = !(Math.abs(z[place] - low) > 10 * (high - low));
    return iterateWords(scene, strokes.near(point)) || named([names[0], "f"], inView ? [xOf(place), z[place]] : [xOf(place)], 4);
  });
  return { plot, show(rows) {
    strokes.show(rows);
    const reach = (scene.window[0][1] - scene.window[0][0]) / 8;
    tangents.replaceChildren(...paths.map((path, place) => {
      const [x, f, slope] = [path.x[0], path.f, path.slopes[0]].map((all) => all[rows[place]]);
      const ends = rows[place] < path.spots[0].length ? [-reach, reach].map((d) => plot.at(x + d, f + slope * d)) : [];
      return svg("path", { class: "tangent", stroke: path.colour, d: through(ends) });
    }));
  } };
}

// Something against the iteration. `valuesOf` gives it for a path, if that has it.
function drawProgress(host, scene, last, axis, valuesOf, floor = 0) {
  const plot = new Plot(host, iterations(last, scene.logarithmic), axis);
  if (floor) {
    const [, y] = plot.at(0, floor);
    plot.layer.append(svg("path", { class: "floor", d: `M0 ${y}H${plot.across}` }), svg("text", { x: 6, y: y - 4, class: "begin" }, "rounding"));
  }
  const pointsOf = (path) => (path.measure ? columnsOf([path.k, valuesOf(path)], (k, value) => plot.at(k, value)) : []);
  const strokes = new Strokes(plot.layer, scene.paths, (path) => untilGone(pointsOf(path), plot));
  hover(host, (event) => plot.pointer(event) && iterateWords(scene, strokes.near(plot.pointer(event))));
  return { show: (rows) => strokes.show(rows) };
}

// A run that swings ever wider would fill the panel with upright lines.
function untilGone(points, plot) {
  return points.slice(0, points.findLastIndex(([x, y]) => x <= plot.across && Math.abs(y - plot.up / 2) <= plot.up) + 2);
}

function swatch(...shapes) {
  return svg("svg", { class: "swatch", viewBox: "-13 -9 26 18", "aria-hidden": "true" }, ...shapes);
}

function runSwatch(path) {
  const width = path.dash.length ? 56 : 26;
  return svg("svg", { class: "swatch run-swatch", width, viewBox: `0 -9 ${width} 18`, "aria-hidden": "true" },
    svg("path", { class: "run", d: `M0 0H${width}`, stroke: path.colour, "stroke-dasharray": dashes(path, 2) }));
}

// What each mark and shade means.
function drawKey(host, scene) {
  const { ground, paths } = scene, flat = scene.window.length === 1, patch = "M-12 -8h24v16h-24z";
  const item = (shapes, ...words) => html("li", {}, swatch(shapes), ...words);
  const fenceItem = (fence) => item([fence.area && svg("path", { class: "outside", d: "M-12 0h24v8h-24z" }), fenceLine(fence, "M-12 0H12")], fence.label);
  const scale = () => html("li", {}, `f from ${written(ground.levels[0], 3)}`,
    svg("svg", { class: "scale", viewBox: `0 0 ${ground.bands.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
      ground.bands.map((_, x) => svg("rect", { x, width: 1.1, height: 1, fill: bandColour(ground, x) }))),
    `to ${written(ground.levels.at(-1), 3)}`);
  host.replaceChildren(...[
    scene.start && item(mark("start", [0, 0]), `start: ${scene.start.words}`),
    scene.goal && item(svg("g", { transform: "scale(0.7)" }, mark("goal", [0, 0])), scene.goal.name),
    item(mark("head", [0, 0]), "a run, at this iteration"),
    paths.some((path) => !path.success) && item(mark("failed", [0, 0]), "a failed end"),
    flat && item(svg("path", { class: "tangent", stroke: "#22303c", d: "M-12 5L12 -5" }), "the tangent"),
    !flat && scene.last > 0 && item(arrow([-18, 0], 0, 29), scene.sign > 0 ? "against the gradient" : "the gradient"),
    ground.undefined && item(svg("path", { fill: "url(#key-hatch)", d: patch }), "f is undefined"),
    ...[...new Map(ground.fences.map((fence) => [fence.label, fence])).values()].map(fenceItem),
    ground.bands?.length > 1 && scale(),
  ].filter(Boolean));
}
