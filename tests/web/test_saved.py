"""The page that --plot FILE.html writes, in Chromium."""

from pathlib import Path

import pytest

ROSENBROCK = "(1 - x)^2 + 100*(y - x^2)^2"


@pytest.fixture
def saved(cli, opened):
    def load(*words, phone=False):
        assert cli(*words, "--plot", "a.html").status < 2
        return opened(Path("a.html").resolve().as_uri(), phone)

    return load


def test_a_typed_iteration_moves_the_numbers_the_map_and_the_surface(saved):
    page = saved("compare", "u^2 + v^2", "--start", "8,4", "--lr", "0.25,1.5")
    assert page.centre("#surface .head") == pytest.approx(page.centre("#surface .goal"), abs=2)
    page.fill("#iteration", "1")
    assert page.now(0) == {"k": 1, "u": 4, "v": 2, "f": 20, "df/du": 8, "df/dv": 4}
    assert page.now(1) == {"k": 1, "u": -16, "v": -8, "f": 320, "df/du": -32, "df/dv": -16}
    assert page.centre("#map .head") == pytest.approx(page.on_map(4, 2), abs=2)
    assert page.text("#iterations .chosen") == "1422084−2−1"
    assert page.text("#gradient") == "∂f∂u=2u∂f∂v=2v"
    assert "failed: diverged" in page.text("#compared")
    for words in ("start: u = 8, v = 4", "minimum", "a failed end", "f from"):
        assert words in page.text("#key")

    page.mouse.move(*page.centre("#map .head"))
    assert page.text("#tip") == "gd, lr 0.25, iteration 1\nu = 4, v = 2, f = 20"
    page.mouse.move(*page.on_map(6, -2))
    least, most = page.text("#tip").partition("f is from ")[2].split(" to ")
    assert float(least) - 1 < 40 < float(most) + 1
    page.fill("#iteration", "0")
    assert page.centre("#surface .head") == pytest.approx(page.centre("#surface .start"), abs=1)


def test_the_keyboard_skips_no_early_iteration_and_back_keeps_the_place(saved):
    page = saved("compare", ROSENBROCK, "--start", "-1.2,1")
    page.tab_to("#surface")
    first = page.centre("#surface .start")
    page.keyboard.press("ArrowLeft")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.centre("#surface .start") != pytest.approx(first, abs=3)
    page.keyboard.press("Home")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.centre("#surface .start") == pytest.approx(first)

    page.tab_to("#slider")
    page.keyboard.press("Home")
    for k in range(1, 14):
        page.keyboard.press("ArrowRight")
        assert page.get_attribute("#slider", "aria-valuetext").startswith(f"iteration {k} of ")
    page.fill("#slider", "400")
    late = int(page.now(2)["k"])
    assert late > 1000
    assert page.get_attribute("#slider", "aria-valuetext").startswith(f"iteration {late:,} of ")

    page.fill("#iteration", "777")
    page.click("#forward")
    page.wait_for_url("**/a.html#k=778")
    page.goto("about:blank")
    page.go_back()
    assert page.now(2)["k"] == 778 == int(page.input_value("#iteration"))
    assert page.get_attribute("#slider", "aria-valuetext").startswith("iteration 778 of ")


@pytest.mark.parametrize("panel", ["#map", "#surface"])
def test_on_a_phone_all_is_within_reach_and_a_finger_scrolls(saved, panel):
    page = saved("compare", ROSENBROCK, "--start", "-1.2,1", "--method", "gd,lbfgs", phone=True)
    assert page.fits()
    assert page.locator("#slider").bounding_box()["width"] > 340
    boxes = [each.bounding_box() for each in page.locator(".now dd").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 390
    finger = page.context.new_cdp_session(page.page)
    page.wait_for_selector("#surface canvas")  # Drawing it would take away what is touched.
    page.locator(panel).scroll_into_view_if_needed()
    (x, y), before = page.centre(panel), page.evaluate("scrollY")
    finger.send("Input.dispatchTouchEvent", touch("touchStart", x, y))
    for step in range(1, 7):
        finger.send("Input.dispatchTouchEvent", touch("touchMove", x, y - 20 * step))
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("(before) => scrollY > before + 50", arg=before)


def touch(kind, x, y):
    return {"type": kind, "touchPoints": [{"x": x, "y": y}]}


def test_users_text_stays_text_and_play_runs_to_the_end(saved):
    header = "</script><img src=x onerror=alert(1)>"
    Path("d.csv").write_text(f"{header}\n1\n3\n")
    formula = f"mean((`{header}` - w)^2) + where(w<b, 1, 0)"
    words = ("--data", "d.csv", "--param", "b=-9", "--start", "10", "--method", "newton")
    page = saved("run", formula, *words)
    assert "w < b" in page.text("h1")
    assert page.locator("img").count() == 0
    page.fill("#slider", "0")
    assert page.now() == {"k": 0, "w": 10, "f": 65, "df/dw": 16}
    page.click("#play")
    page.wait_for_selector("#play:text('Play')")
    assert (page.now()["w"], page.now()["f"]) == (2, 1)


def test_a_bound_is_shaded_and_explained(saved):
    page = saved("run", "(x - 3)^2", "--start", "0.2", "--bounds", "x=0:1")
    assert "out of bounds" in page.text("#key")
    assert "x <= 1 · holds · multiplier -4" in page.text("#runs")
    assert [page.is_shaded(x, 6) for x in (-0.002, 0.002, 0.998, 1.002)] == [1, 0, 0, 1]


def test_a_start_outside_the_domain_is_shown_beside_it(saved):
    page = saved("run", "log(x) + y^2", "--start", "-1,1")
    assert "undefined at the start" in page.text("#runs")
    assert "f is undefined" in page.text("#key")
    page.mouse.move(*page.on_map(-0.5, 1))
    assert page.text("#tip").endswith("f is undefined")
    page.mouse.move(*page.on_map(0.5, 1))
    assert "f is from" in page.text("#tip")

    page = saved("run", "sqrt(x) + 1/x", "--start", "-3")
    assert page.centre("#map .start")[0] == pytest.approx(page.on_map(-3, 2)[0], abs=2)


def test_a_diverging_run_has_its_advice_its_start_and_its_culprit(saved):
    page = saved("run", "a^2 + b^2 + 50*c^2", "--start", "9,9,0.1", "--lr", "0.1")
    assert "Keep --lr below 0.02" in page.text(".advice")
    assert "c goes from 0.1 to" in page.text("#runs")
    assert "start: a = 9, b = 9, c = 0.1" in page.text("#key")
    assert page.locator("#map .name").all_text_contents() == ["a", "c"]
