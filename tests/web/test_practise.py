"""Practise, with and without a teacher's key."""

import httpx
import pytest

from symgd.web.practise import check, open_key, read

KEY = """question,formula,ask,at
<img src=x onerror=alert(1)>,7x^11,,
Second,7x^11,f'',
At a point,7x^11,,2
Implicit,x^2 + y^2 = 25,,
"""
SOLUTIONS = ("77", "78848", "78,848")  # 77x^10, 770x^9, and the first at 2


@pytest.fixture(scope="module")
def keyed(serving, tmp_path_factory):
    path = tmp_path_factory.mktemp("key") / "key.csv"
    path.write_text(KEY)
    with serving(key=open_key(path)) as found:
        yield found


def test_a_hint_comes_first_and_the_solution_only_on_request(url, opened):
    page = opened(url + "practise")
    asked = []
    page.on("request", lambda request: asked.append(request.url.removeprefix(url)))
    page.tab_to("#questions button:nth-child(2)")
    page.keyboard.press("Enter")
    assert (page.text("#question"), page.text("#asked")) == ("f(x)=sin(x2)", "Find df/dx.")
    page.keyboard.type("cos(x^2")
    assert page.text("#error")
    page.keyboard.type(")")
    assert page.text("#answer-read") == "cos(x2)"
    page.keyboard.press("Enter")
    assert page.text("#verdict").startswith("Not yet.")
    assert "inner derivative" in page.text("#verdict")
    page.keyboard.type("2x")
    assert page.text("#verdict") == ""
    page.keyboard.press("Enter")
    assert page.text("#verdict").startswith("Correct.")
    assert "solve" not in asked

    page.tab_to("#solve")
    page.keyboard.press("Enter")
    page.wait_for_selector("#steps math")
    assert "=2xcos(x2)" in page.text("#steps")
    page.fill("[name=ask]", "f''")
    assert page.text("#asked") == "Find d^2f/dx^2."
    assert page.is_hidden("#steps")
    assert opened(page.url).text("#asked") == "Find d^2f/dx^2."


def test_a_teachers_questions_on_a_phone(keyed, opened):
    page = opened(keyed, phone=True)
    assert page.text("#title").startswith("<img")
    assert page.locator("img, #solve, [name=f], nav a").count() == 0
    for task, answer in [
        ("Find df/dx.", "77x^10"),
        ("Find d^2f/dx^2.", "770x^9"),
        ("Find df/dx at 2.", "77*1024"),
        ("Find dy/dx.", "-x/y"),
    ]:
        assert page.text("#asked") == task
        page.fill("#answer", answer)
        page.tap("button:text('Check')")
        assert page.text("#verdict").startswith("Correct.")
        assert page.fits()
        page.tap("#next")
    assert page.locator(".done").count() == 4
    assert page.input_value("#answer") == "77x^10"


def test_with_a_key_no_reply_holds_a_solution(keyed):
    tries = ("", "0", "7x^10", "11x^10", "f'(x)", "d/dx(7x^11)", "diff(7x^11, x)", "f'' = 1", "dne")
    # A student may name the first derivative, in a line on the second or in a definition.
    tries += ("f'' = f' + 0", "f''(x) = 10f'(x)/2x", "f'' = -770x^9", "u = f'(x) + 0; 2u")
    with httpx.Client(base_url=keyed, trust_env=False, timeout=120) as client:
        for job in ("explore", "working", "module", "solve"):
            assert client.post(f"/{job}", json={"f": "7x^11"}).status_code == 404
        replies = [
            client.post(job, json={"question": number, "answer": answer, "hint": "no"}).text
            for job in ("/read", "/check")
            for number in "123"
            for answer in tries
        ]
        assert "from 1 to 4" in client.post("/read", json={"question": "5"}).text
    assert sum('"verdict":"wrong"' in reply for reply in replies) >= 9
    replies = [reply.replace('"770"', "") for reply in replies]  # as it was typed
    assert not [reply for reply in replies if any(each in reply for each in SOLUTIONS)]


def test_no_hint_on_a_second_derivative_quotes_a_first_that_is_asked_for(tmp_path):
    rows = "A,sin(3x^2),\nB,sin(3x^2),f''\nC,sin(5x^2),\nD,sin(7x^2),f''\n"
    (tmp_path / "key.csv").write_text(f"question,formula,ask\n{rows}")
    key = open_key(tmp_path / "key.csv")

    def hint(number, answer):
        return check({"question": number, "answer": answer}, key)["feedback"]

    assert "cos" not in hint("2", "6cos(3x^2)")
    assert "cos" not in hint("3", "f'(x) = 1; f''(x) = 10cos(5x^2)")
    assert "only 14*x was differentiated" in hint("4", "14cos(7x^2)")


def test_a_question_on_iterates_gives_its_start_and_its_rate(tmp_path):
    (tmp_path / "key.csv").write_text('question,formula,start,lr,steps\nA,x^2+3y^2,"4,1",0.1,2\n')
    key = open_key(tmp_path / "key.csv")
    task = "Find the iterates up to step 2, starting from 4,1, at the rate 0.1."
    assert read({}, key)["asked"] == task
    assert check({"answer": "(3.2, 0.4); (2.56, 0.16)"}, key)["verdict"] == "correct"


def test_a_slip_in_the_key_is_told_before_serving(cli, tmp_path):
    (tmp_path / "key.csv").write_text("question,formula\nQ1,x^2\nQ2,x +* 2\n")
    refused = cli("serve", "--key", "key.csv", "--no-open")
    assert refused.status == 2
    assert "question 'Q2'" in refused.err
