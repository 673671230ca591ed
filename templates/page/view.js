// A scene from symgd/pictures/page.py in all its panels, and the player that moves through it.

class View {
  // `moved` is told when the reader has settled on an iteration.
  // `chosen`, if given, is told of each choice at once, and can fetch an iteration that was not kept.
  constructor(moved, chosen) {
    Object.assign(this, { moved, chosen });
    this.surface = new Surface($("surface"));
    $("turn-back").onclick = () => this.surface.reset();
    $("play").onclick = () => (this.timer ? this.choose(this.k) : this.play());
    $("back").onclick = () => this.choose(this.k - 1);
    $("forward").onclick = () => this.choose(chosen ? this.k + 1 : this.kept.find((k) => k > this.k) ?? this.k);
    $("slider").oninput = () => this.choose(this.scene.stops[$("slider").value]);
    $("iteration").oninput = () => $("iteration").value && this.choose($("iteration").valueAsNumber);
    $("iteration").onblur = () => this.go(this.k);
    $("shown-run").onchange = () => this.go(this.k);
    new ResizeObserver(() => this.scene && this.width !== $("map").clientWidth && this.draw()).observe($("map"));
  }

  // Show a scene at iteration k, or at its end.
  load(scene, k) {
    this.pause();
    this.scene = scene;
    this.kept = [...new Set(scene.paths.flatMap((path) => path.k))].sort((a, b) => a - b);
    this.end = scene.last && this.kept.at(-1);
    if (this.end > scene.stops.at(-1)) scene.stops.push(this.end);
    this.k = k >= 0 ? k : this.end;

    const flat = scene.window.length === 1, chosen = $("shown-run").selectedIndex;
    $("view").hidden = false;
    $("view").classList.toggle("flat", flat);
    $("player").hidden = !this.end;
    $("slider").max = scene.stops.length - 1;
    $("iteration").max = this.end;
    $("last").textContent = `of ${counted(this.end)}`;
    $("caption").textContent = scene.caption;
    $("shown-run").replaceChildren(...scene.paths.map((path) => html("option", {}, path.label)));
    $("shown-run").selectedIndex = clamp(chosen, 0, scene.paths.length - 1);
    $("shown-run").hidden = scene.paths.length < 2;
    drawKey($("key"), scene);
    drawComparison(scene);
    this.draw();
  }

  draw() {
    const { scene } = this, { measure } = scene, flat = scene.window.length === 1;
    const hosts = Array.from({ length: measure ? 1 + scene.limits.length : 0 }, () => html("div", { class: "plot" }));
    $("charts").replaceChildren(...hosts);
    const variable = (limits, place) =>
      drawProgress(hosts[place + 1], scene, scene.settled, linear(scene.names[place], limits), (path) => path.x[place]);
    this.width = $("map").clientWidth;
    this.map = (flat ? drawCurve : drawMap)($("map"), scene);
    this.panels = [
      this.map,
      !flat && this.surface.draw(scene),
      measure && drawProgress(hosts[0], scene, scene.last, logarithmic(measure.name, measure.limits), (path) => path.measure, measure.rounding),
      ...scene.limits.map(variable),
      drawRuns($("runs"), scene),
      drawIterations($("iterations"), $("shown-run"), scene, (k) => this.choose(k)),
    ].filter(Boolean);
    this.go(this.k);
  }

  // Show the last iteration up to `wanted` that was kept. While one is being typed, its field is left alone.
  go(wanted) {
    const { paths, stops } = this.scene, k = (this.k = this.kept.findLast((each) => each <= wanted) ?? this.kept[0]);
    const rows = paths.map((path) => Math.max(0, path.k.findLastIndex((each) => each <= k)));
    for (const panel of this.panels) panel.show(rows);
    $("slider").value = stops.findLastIndex((each) => each <= k);
    $("slider").setAttribute("aria-valuetext", `iteration ${counted(k)} of ${counted(this.end)}`);
    if (document.activeElement !== $("iteration")) $("iteration").value = k;
  }

  choose(wanted) {
    const k = clamp(Math.floor(wanted), 0, this.end), kept = this.kept.includes(k);
    this.pause();
    if (kept || !this.chosen) this.go(k);
    this.chosen?.(k, kept);
    $("thinned").textContent = kept || this.chosen ? "" : `Late iterations are thinned: this is ${counted(this.k)}.`;
    this.settle();
  }

  // Browsers limit how often an address may change.
  settle() {
    clearTimeout(this.settling);
    this.settling = setTimeout(this.moved, 150);
  }

  // For the address: nothing at the end.
  get place() {
    return this.k < this.end ? String(this.k) : "";
  }

  // Slow at first, when most happens.
  play() {
    const { stops } = this.scene;
    const advance = (stop) => {
      if (stop >= stops.length - 1) return this.choose(this.end);
      this.go(stops[stop]);
      this.timer = setTimeout(advance, Math.max(50, 400 - 25 * stop), stop + 1 + Math.floor(stop / 30));
    };
    $("play").textContent = "Pause";
    advance(this.k < this.end ? $("slider").valueAsNumber + 1 : 0);
  }

  pause() {
    this.timer = clearTimeout(this.timer);
    $("play").textContent = "Play";
  }
}
