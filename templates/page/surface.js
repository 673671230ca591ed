// The surface: facets painted from far to near on a canvas, with the runs above it.

const TALL = 0.62;  // The floor runs from -0.5 to 0.5 each way, and the surface rises this far.
const HEIGHT = 2, VALUE = 3, FENCES = 4;  // A corner is [u, v, height, f, each fence's excess...].

// The part of a polygon where one number of its corners, times `sign`, reaches a level; and the cut's ends.
function cut(polygon, place, level, sign = 1) {
  const kept = [], ends = [];
  if (polygon.every((corner) => sign * (corner[place] - level) >= 0)) return { kept: polygon, ends };
  polygon.forEach((corner, at) => {
    const next = polygon[(at + 1) % polygon.length];
    const [here, there] = [sign * (corner[place] - level), sign * (next[place] - level)];
    if (here >= 0) kept.push(corner);
    if (here >= 0 !== there >= 0) {
      const end = corner.map((value, each) => value + ((next[each] - value) * here) / (here - there));
      kept.push(end);
      ends.push(end);
    }
  });
  return { kept, ends };
}

function facetsOf({ ground, heights: [low, high], sign }) {
  const side = Math.sqrt(ground.mesh.length), { levels, fences } = ground, facets = [];
  const corners = ground.mesh.map((f, at) => [(at % side) / (side - 1) - 0.5, Math.floor(at / side) / (side - 1) - 0.5,
    (TALL * (f - low)) / (high - low), f, ...fences.map((fence) => fence.mesh[at])]);
  const shades = ["#f1f5f9", "#bdd0df", "#6f93b1"];
  const palette = Array.from({ length: 256 }, (_, place) => shade(shades, sign > 0 ? place / 255 : 1 - place / 255));
  for (let at = 0; at < side * (side - 1); at++) {
    const quad = [at, at + 1, at + side + 1, at + side].map((each) => corners[each]);
    if (at % side === side - 1 || quad.some((corner) => Number.isNaN(corner[VALUE]))) continue;
    const polygon = cut(cut(quad, HEIGHT, TALL * 1.001, -1).kept, HEIGHT, -0.001).kept;
    if (polygon.length < 3) continue;
    const values = polygon.map((corner) => corner[VALUE]), [least, most] = [Math.min(...values), Math.max(...values)];
    const middle = (least + most) / 2, band = clamp(levels.findLastIndex((level) => level <= middle), 0, levels.length - 2);
    const share = (band + (middle - levels[band]) / (levels[band + 1] - levels[band])) / (levels.length - 1);
    const [du, dv] = [1, 3].map((other) => (quad[other][HEIGHT] - quad[0][HEIGHT]) * (side - 1));
    const light = 0.88 + (0.12 * (1 + 0.5 * du + 0.3 * dv)) / Math.hypot(1, du, dv) / 1.16;
    const parts = fences.map((_, place) => cut(polygon, FENCES + place, 0));
    const colour = palette[Math.round(clamp(share, 0, 1) * 255)].map((channel) => channel * light);
    facets.push({
      polygon, colour,
      contours: levels.slice(1, -1).filter((level) => least < level && level < most).map((level) => cut(polygon, VALUE, level).ends),
      outside: parts.filter((part, place) => fences[place].area && part.kept.length).map((part) => part.kept),
      fences: parts.map((part) => part.ends).filter((ends) => ends.length),
    });
  }
  return facets;
}

const tinted = (colour, share, veil = [0, 0, 0]) => `rgb(${colour.map((channel, place) => Math.round(share * channel + veil[place]))})`;

class Surface {
  constructor(host) {
    this.host = host;
    this.turned = [0, 0];  // from the first view: around, and up
    host.addEventListener("pointerdown", (event) => {
      host.setPointerCapture(event.pointerId);
      this.held = event;
    });
    host.addEventListener("pointermove", (event) => {
      if (!host.hasPointerCapture(event.pointerId)) return;
      this.turn((this.held.clientX - event.clientX) / 120, (event.clientY - this.held.clientY) / 160);
      this.held = event;
    });
    host.addEventListener("keydown", (event) => {
      const way = { ArrowLeft: [0.15, 0], ArrowRight: [-0.15, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1] }[event.key];
      if (event.altKey || !(way || event.key === "Home")) return;
      event.preventDefault();
      way ? this.turn(...way) : this.reset();
    });
  }

  turn(around, up) {
    this.turned = [this.turned[0] + around, clamp(this.turned[1] + up, -0.65, 0.85)];
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.paint());
  }

  reset() {
    this.turn(...this.turned.map((angle) => -angle));
  }

  // It takes longest to draw, so the other panels are let onto the screen first.
  draw(scene) {
    Object.assign(this, { scene, facets: null, strokes: null });
    this.host.onpointermove = null;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => (this.frame = requestAnimationFrame(() => this.paint())));
    return this;
  }

  show(rows) {
    this.rows = rows;
    this.strokes?.show(rows);
  }

  paint() {
    this.facets ??= facetsOf(this.scene);
    const { host, scene } = this, [width, height] = [host.clientWidth, host.clientHeight];
    const [bearing, pitch] = [scene.ground.bearing + this.turned[0], 0.7 + this.turned[1]];
    const [cos, sin, tilt, rise] = [Math.cos(bearing), Math.sin(bearing), Math.sin(pitch), Math.cos(pitch)];
    const scale = Math.min((width - 64) / 1.42, (height - 30) / (1.35 * tilt + TALL * rise));
    const near = ([u, v]) => u * cos + v * sin;
    const project = ([u, v, h]) => [(width + 28) / 2 + scale * (v * cos - u * sin),
                                    (height - 24) / 2 + scale * (near([u, v]) * tilt - (h - TALL / 2) * rise)];
    const axes = [...axisNames(scene).map((name, axis) => linear(name, scene.window[axis])), linear("f", scene.heights)];
    const place = (x, y, f) => {
      const [u, v, h] = [x, y, f].map((value, axis) => axes[axis].share(value));
      return [u, v, h].every((share) => Math.abs(share - 0.5) < 0.75) ? project([u - 0.5, v - 0.5, TALL * h]) : [NaN, NaN];
    };

    const canvas = html("canvas", { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.paintFacets(canvas.getContext("2d"), project, near);
    const layer = svg("svg", { width, height, "aria-hidden": "true" });
    host.replaceChildren(svg("svg", { width, height, "aria-hidden": "true" }, this.floor(axes, project, near)), canvas, layer);
    this.strokes = new Strokes(layer, scene.paths, (path) => columnsOf(path.spots, place));
    landmarks(scene, this.strokes, place);
    this.show(this.rows);

    hover(host, (event) => {
      const box = host.getBoundingClientRect(), [x, y] = [event.clientX - box.left, event.clientY - box.top];
      const under = this.facets.findLast(({ polygon }) => Math.hypot(...project(polygon[0]).map((each, axis) => each - [x, y][axis])) < 5);
      const [u, v, , f] = under?.polygon[0] ?? [];
      return iterateWords(scene, this.strokes.near([x, y]))
        || (under && named(axes.map((axis) => axis.name), [axes[0].value(u + 0.5), axes[1].value(v + 0.5), f], 3));
    });
  }

  paintFacets(pen, project, near) {
    const trace = (corners, colour, width) => {
      pen.beginPath();
      for (const corner of corners) pen.lineTo(...project(corner));
      Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: width });
    };
    const fill = (corners, colour) => {  // Its edge is drawn too, so that no seam shows.
      trace(corners, colour, 0.7);
      pen.closePath();
      pen.fill();
      pen.stroke();
    };
    const line = (ends, colour, width) => {
      trace(ends, colour, width);
      pen.stroke();
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "bevel";
    pen.lineCap = "round";
    for (const facet of this.facets.sort((a, b) => near(a.polygon[0]) - near(b.polygon[0]))) {
      fill(facet.polygon, tinted(facet.colour, 1));
      for (const part of facet.outside) fill(part, tinted(facet.colour, 0.45, [77, 72, 66]));
      for (const ends of facet.contours) line(ends, tinted(facet.colour, 0.76), 0.7);
      for (const ends of facet.fences) line(ends, "#22303c", 1.8);
    }
  }

  // The floor with the holes in f's domain, ticks along its two near edges, and the height at its left corner.
  floor(axes, project, near) {
    const corners = [[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]], [a, b, , d] = corners.map(project);
    const { side, undefined: holes } = this.scene.ground;
    const onFloor = `matrix(${[b[0] - a[0], b[1] - a[1], d[0] - a[0], d[1] - a[1]].map((each) => each / side)} ${a})`;
    const label = (text, [x, y], kind) => svg("text", { x, y: y + 4, class: kind }, text);
    const edges = [0, 1].flatMap((axis) => {
      const spot = (along, out) => (axis ? [out, along, 0] : [along, out, 0]), front = Math.sign(near(spot(0, 1))) || 1;
      return [label(axes[axis].name, project(spot(0, 0.72 * front)), "name"),
        ...axes[axis].ticks(4).filter(([value]) => Math.abs(axes[axis].share(value) - 0.5) < 0.47)
          .map(([value, text]) => label(text, project(spot(axes[axis].share(value) - 0.5, 0.58 * front))))];
    });
    const [u, v] = corners.reduce((best, corner) => (project(corner)[0] < project(best)[0] ? corner : best));
    const pole = (share, shift = 0) => project([u, v, TALL * share]).map((each, axis) => each - shift * !axis);
    return [
      svg("path", { class: "ground", d: `${through(corners.map(project))}z${through([pole(0), pole(1)])}` }),
      svg("path", { class: "undefined", d: holes, transform: onFloor }),
      ...edges,
      ...axes[2].ticks(3).map(([value, text]) => label(text, pole(axes[2].share(value), 5), "end")),
      label("f", pole(1.1), "name"),
    ];
  }
}
