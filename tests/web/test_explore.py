"""Explore, in Chromium."""

import runpy
import shlex
import time
from contextlib import closing

import pytest

from symgd.web.workers import Limits, Workers


def test_it_opens_on_the_bowl_and_the_runs_follow_the_form(url, opened):
    page = opened(url)
    assert page.text("#as-read") == "f(x,y)=x2+y2"
    assert "a local minimum" in page.text("#runs")
    page.fill("#iteration", "2")
    assert page.now() == {"k": 2, "x": 2.56, "y": 1.92, "f": 10.24, "df/dx": 5.12, "df/dy": 3.84}

    page.fill("[name=lr]", "1.5")
    assert "Keep --lr below 1 " in page.text(".advice")
    page.fill("[name=lr]", "0.25")
    page.select_option("[name=stop]", "gradient")
    page.fill("[name=tolerance]", "1")
    assert page.now()["k"] == 4  # The gradient's length, 10, is halved each time.
    page.select_option("[name=stop]", "auto")
    page.fill("[name='low.x']", "pi/2")
    assert page.now()["x"] == 1.5708
    assert "out of bounds" in page.text("#key")

    page.click(".chip:text-is('newton')")
    assert "newton" in page.text("#compared")
    page.click(".chip:text-is('gd')")
    assert page.text("#runs h3").startswith("newton")
    assert page.is_disabled("[name=lr]")


def test_a_click_starts_there_and_the_address_holds_it(url, opened):
    page = opened(url)
    page.click("button:text('Four minima')")
    spot = page.on_map(3, -4)
    page.mouse.click(*spot)
    assert (page.now()["x"], page.now()["y"]) == pytest.approx((3.584428, -1.848126), abs=1e-5)
    assert page.centre("#map .start") == pytest.approx(spot, abs=3)
    page.fill("#iteration", "3")
    page.wait_for_url("**/*k=3")
    assert opened(page.url).now() == page.now()

    page.go_back()
    page.wait_for_selector("#key :text('x = -0.5, y = 0.5')")
    assert page.input_value("[name='start.x']") == "-0.5"
    page.go_back()
    page.wait_for_selector("#key :text('x = 4, y = 3')")
    assert page.input_value("#f") == "x^2 + y^2"


def test_back_returns_to_all_that_was_typed(url, opened):
    page = opened(url)
    page.evaluate("""() => {
        const rate = document.querySelector("[name=lr]");
        for (rate.value of ["0", "0.", "0.2", "0.25"]) {
          rate.dispatchEvent(new Event("input", { bubbles: true }));
        }
        document.querySelector("[value=momentum]").click();
    }""")
    assert "--method gd,momentum --lr 0.25" in page.text("#command")
    page.go_back()
    page.wait_for_selector("#compared", state="hidden")
    assert page.text("#command").endswith("y=3 --lr 0.25")


def test_constraints_are_drawn_and_set_the_rate_aside(url, opened):
    page = opened(url)
    page.fill("[name=subject]", "x + y >= 2, x = 2y")
    assert (page.now()["x"], page.now()["y"]) == (1.33333, 0.666667)
    assert page.is_disabled("[name=lr]")
    assert "x + y >= 2x = 2*y" in page.text("#key")
    assert "subject\xa0to\xa0x+y≥2" in page.text("#as-read")
    assert page.is_shaded(1.4, 0.5)
    assert not page.is_shaded(1.4, 0.7)
    page.fill("[name=subject]", "x + y >=")
    assert page.settled().get_attribute("[name=subject]", "aria-invalid") == "true"
    page.fill("[name=subject]", "x + 1/2y = 1")
    assert page.text("#error").startswith("Column 8: 1/2y is ambiguous.x + 1/2y = 1Write")
    page.click("#error :text-is('x + (1/2)*y = 1')")
    assert (page.now()["x"], page.now()["y"]) == (0.8, 0.4)
    page.fill("[name=subject]", "")
    assert page.text("#runs h3").startswith("gd, lr 0.1")


def test_any_iteration_of_a_long_run_can_be_typed(url, opened):
    page = opened(f"{url}#f=x^2&lr=0.00005&start.x=1")
    page.fill("#iteration", "54321")
    assert page.now()["k"] == 54321
    assert page.now()["x"] == pytest.approx(0.9999**54321, rel=1e-5)
    page.click("#forward")
    assert page.now()["k"] == 54322


def test_an_error_points_at_its_place_and_stays_text(url, opened):
    page = opened(url)
    page.fill("#f", "x^2 + y^2/2y")
    assert page.text("#error mark") == "y"
    assert page.get_attribute("#f", "aria-invalid") == "true"
    assert page.is_disabled("#download")
    page.click("#error button:has-text('(y^2/2)*y')")
    assert page.text("#error") == ""
    assert page.input_value("#f") == "x^2 + (y^2/2)*y"

    attack = "<img src=x onerror=alert(1)>"
    for field in ("[name='start.x']", "#f"):
        page.fill(field, attack)
        assert "img src=x" in page.text("#error")
    page.fill("[name='start.x']", "1")
    page.fill("#f", f"x^2 # {attack}")
    assert attack in page.text("#command")
    assert page.locator("img").count() == 0


def test_a_heavy_formula_is_withdrawn_when_another_is_typed(serving, opened):
    def until(count):
        while len(patient.slow) != count:
            page.wait_for_timeout(20)
            assert time.monotonic() < deadline

    with closing(Workers(Limits(seconds=600, turn=0.2))) as patient, serving(patient) as url:
        page, deadline = opened(url), time.monotonic() + 300
        page.fill("[name=lr]", "1e-12")
        page.settled().fill("#f", "sum(sin(x + i) for i in range(1000000))")
        until(1)
        page.click("button:text('Bowl')")
        assert page.text("#runs h3") == "gd, lr 0.1: 94 iterations"
        until(0)


def test_sums_are_typeset(url, opened):
    page = opened(url)
    page.fill("#f", "sum(w)^2 + w[0]^2 s.t. w[i + 1] >= w[i] for i in range(n - 1)")
    assert page.text("#as-read").replace("\xa0", " ") == (
        "f(w)=(∑0≤j<nwj)2+w02subject to wi+1≥wi for 0≤i<n−1"
    )


def test_the_module_and_the_command_do_what_the_page_shows(url, opened, cli, tmp_path):
    page = opened(f"{url}#f=(x-1)^2%2B10y^2&method=gd,momentum&lr=0.05&start.x=9&start.y=2")
    counts = [page.now(run)["k"] for run in (0, 1)]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    page.wait_for_selector("#copy:text('Copied')")
    _, *words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert [entry["nit"] for entry in cli(*words, "--json").json["entries"]] == counts

    page.select_option("#shown-run", index=1)
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "objective.py")
    assert runpy.run_path(str(tmp_path / "objective.py"))["minimize"]([9, 2]).nit == counts[1]


def test_the_keyboard_alone_will_do(url, opened):
    page = opened(url)
    page.tab_to("#f")
    page.keyboard.type("x^2 sin(3x) + y^2")
    assert page.text("#gradient").startswith("∂f∂x=2xsin(3x)+3x2cos(3x)")
    page.tab_to("#show-steps")
    page.keyboard.press("Enter")
    page.wait_for_selector("#steps math")
    assert "product rule" in page.text("#steps").replace("\xa0", " ")
    page.tab_to("[value=lbfgs]")
    page.keyboard.press("Space")
    assert "lbfgs" in page.text("#compared")
    page.tab_to("#map")
    page.keyboard.press("ArrowLeft")
    assert 3 < float(page.settled().input_value("[name='start.x']")) < 4
    page.tab_to("#back")
    end = int(page.input_value("#iteration"))
    page.keyboard.press("Enter")
    assert int(page.input_value("#iteration")) == end - 1


def test_on_a_phone_a_tap_starts_there(url, opened):
    page = opened(url, phone=True)
    assert page.fits()
    page.touchscreen.tap(*page.on_map(-1, 2))
    page.tap("#play")
    page.fill("#iteration", "0")
    assert (page.now()["x"], page.now()["y"]) == pytest.approx((-1, 2), abs=0.06)
    page.tap("button:text('Momentum')")
    page.tap("#show-steps")
    page.wait_for_selector("#steps math")
    assert page.fits()


def test_on_a_phone_the_lesson_and_an_error_are_beside_their_causes(url, opened):
    page = opened(url, phone=True)
    assert page.centre("#lesson")[1] < page.centre("#map")[1]
    page.fill("[name=lr]", "1e-5")
    assert page.settled().input_value("#iteration") == "100000"
    assert page.eval_on_selector("#iteration", "(it) => it.scrollWidth <= it.clientWidth")
    page.fill("[name=lr]", "fast")
    assert 0 < page.centre("#error")[1] - page.centre("[name=lr]")[1] < 60
    page.fill("#f", "x^2 +")
    assert page.centre("#error")[1] < page.centre("#map")[1]
