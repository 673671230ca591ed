import shutil
from pathlib import Path

import pytest

HEADS = """(view) => document.getElementById(view).data
    .filter((trace) => trace.meta === "head").map((trace) => [trace.x[0], trace.y[0]])"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Open a local page, which must ask the network for nothing and log no error."""
    page, errors, requests = browser.new_context(offline=True).new_page(), [], []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def load(name):
        page.goto(Path(name).resolve().as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield load
    page.close()
    assert errors == []
    assert len([url for url in requests if not url.startswith(("data:", "blob:"))]) == 1


def test_the_slider_moves_the_points_on_the_surface_and_the_map(cli, opened):
    cli("compare", "x^2 + y^2", "--start", "8,4", "--lr", "0.25,1.5", "--plot", "a.html")
    page = opened("a.html")
    assert page.evaluate("document.getElementById('main').data[0].type") == "surface"
    assert page.locator("#main canvas").count() > 0
    assert page.evaluate(HEADS, "main")[0] == pytest.approx([0, 0], abs=1e-6)
    page.locator("#slider").fill("1")
    assert page.evaluate(HEADS, "main") == page.evaluate(HEADS, "map") == [[4, 2], [-16, -8]]
    row = page.locator("#now tbody tr").first.locator("td").all_inner_texts()
    assert row[1:] == ["1", "4", "2", "20", "8", "4"]
    assert "df/dx = 2*x" in page.inner_text("#gradient")
    assert "failed: diverged" in page.inner_text("#table")


def test_users_text_stays_text_and_play_runs_to_the_end(cli, opened):
    header = "</script><img src=x onerror=alert(1)>"
    Path("d.csv").write_text(f"{header}\n1\n3\n")
    formula = f"mean((`{header}` - w)^2) + where(w<b, 1, 0)"
    words = ("--data", "d.csv", "--param", "b=-9", "--start", "10", "--method", "newton")
    assert cli("run", formula, *words, "--plot", "a.html").status == 0
    page = opened("a.html")
    assert "w < b" in page.inner_text("h1")
    assert page.locator("img").count() == 0
    page.locator("#slider").fill("0")
    assert page.evaluate(HEADS, "main") == [[10, 65]]
    page.click("#play")
    page.wait_for_selector("#play:text('Play')")
    assert page.evaluate(HEADS, "main")[0] == pytest.approx([2, 1])


def test_a_run_that_is_undefined_from_the_start_has_a_page(cli, opened):
    assert cli("run", "log(x) + y^2", "--start", "-1,1", "--plot", "a.html").status == 1
    assert "undefined at the start" in opened("a.html").inner_text("#now")
