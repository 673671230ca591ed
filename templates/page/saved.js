// The page that --plot FILE.html writes.

const saved = JSON.parse($("saved").textContent, unpacked);
const view = new View(() => address({ k: view.place }));
const restore = () => view.load(saved.scene, Number(addressed().k));

showLines($("as-read"), saved.formula);
showLines($("gradient"), saved.gradient);
restore();
addEventListener("hashchange", restore);
document.body.dataset.ready = "true";
