"""A prediction takes whatever a fit takes, through the same check."""

import numpy as np
import pandas as pd
import pytest

import symgd

X, Y = [1.0, 2.0, 3.0], [2.0, 4.0, 6.0]


@pytest.fixture(scope="module")
def doubled():
    return symgd.fit("y = a*x", {"x": X, "y": Y})


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("y = a*x", np.rec.fromarrays([X, Y], names="x,y")),
        ("`1` = a*`0`", pd.DataFrame(np.transpose([X, Y]))),
        ("y = a*time", {" Time (s) ": X, "y": Y}),
        ("y = a*x", {"x": ["1,0", "2,0", "3,0"], "y": Y}),
        ("y = a*x", pd.DataFrame({"x": pd.array(X, dtype="Float64"), "y": Y})),
    ],
)
def test_what_was_fitted_can_be_predicted(model, data):
    assert symgd.fit(model, data).predict(data) == pytest.approx(Y)


@pytest.mark.parametrize(
    "x",
    [np.ma.masked_equal([1, -999, 3], -999), [1, None, 3], pd.array([1, None, 3], dtype="Int64")],
)
def test_a_missing_number_predicts_nothing(doubled, x):
    assert doubled.predict({"x": x}) == pytest.approx([2, np.nan, 6], nan_ok=True)


@pytest.mark.parametrize(
    "x",
    [
        pd.to_timedelta(X, unit="s"),
        np.ma.array(np.array([1, 2, 3], "m8[s]")),
        pd.date_range("2026-03-03", periods=3, tz="UTC"),
        list(pd.to_timedelta(X, unit="s").to_pytimedelta()),
    ],
)
def test_times_are_not_counted_in_a_hidden_unit(doubled, x):
    for use in (doubled.predict, lambda data: symgd.fit("y = a*x", data)):
        with pytest.raises(symgd.SymgdError, match="since the first row"):
            use({"x": x, "y": Y})


def test_one_number_or_a_grid_keeps_its_shape(doubled):
    assert doubled.predict({"x": 2}) == pytest.approx(4)
    assert doubled.predict({"x": np.ones((2, 3))}) == pytest.approx(np.full((2, 3), 2))
    assert doubled.predict({"x": []}).shape == (0,)


def test_files_with_and_without_a_header_serve_each_other(doubled, saved, workbook):
    bare = saved("1,2\n2,4\n3,6\n")
    assert doubled.predict(bare) == pytest.approx(Y)
    assert symgd.fit("y = a*x", bare).predict({"x": X}) == pytest.approx(Y)
    assert doubled.predict(saved("x\n400\n1.200\n"), decimal=",") == pytest.approx([800, 2400])
    assert doubled.predict(workbook(A=[["x"], [1]], B=[["x"], [5]]), sheet="B") == pytest.approx(
        [10]
    )
    with pytest.warns(UserWarning, match="Left out line 1"):
        assert doubled.predict(saved("New run\nx\n1\n2\n")) == pytest.approx([2, 4])
