"""The examples in generated/ are what symgd writes today. Refresh: python tests/test_examples.py"""

from pathlib import Path

import pytest

import symgd

FOLDER = Path(__file__).parents[1] / "generated"
EXAMPLES = {
    "bowl_plain": ("x0**2 + x1**2", {"lr": 0.03, "stop": "step=1e-6", "plain": True}),
    "bowl_fixed_rate": ("x0**2 + x1**2", {"lr": 0.03, "stop": "step=1e-6", "max_iter": 5000}),
    "rosenbrock_default": ("(1 - x)^2 + 100*(y - x^2)^2", {}),
    "chain_lbfgs": (
        "sum(100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1))",
        {"method": "lbfgs", "stop": "gradient=1e-8"},
    ),
    "logistic_adam": (
        "mean(softplus(-y*(w*x + b)))",
        {
            "data": {"x": [], "y": []},
            "method": "adam",
            "lr": 0.01,
            "batch_size": 32,
            "stop": "none",
            "max_iter": 2000,
        },
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_is_fresh(name, tmp_path):
    formula, options = EXAMPLES[name]
    fresh = symgd.generate(formula, tmp_path / "fresh.py", **options)
    assert (FOLDER / f"{name}.py").read_text(encoding="utf-8") == fresh.read_text(encoding="utf-8")


if __name__ == "__main__":
    for name, (formula, options) in EXAMPLES.items():
        print(symgd.generate(formula, FOLDER / f"{name}.py", **options))
