"""Whole processes, with bytecode compiled, beside a script that uses jax.scipy.optimize."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import race, row

import symgd

FORMULA = "(x**2 + y - 11)**2 + (x + y**2 - 7)**2"
JAX = f"""
import jax, jax.numpy as jnp
from jax.scipy.optimize import minimize
jax.config.update("jax_enable_x64", True)
def f(point):
    x, y = point
    return {FORMULA}
assert minimize(f, jnp.array([4.0, 4.0]), method="BFGS").fun < 1e-9
"""


def process(folder, *words):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    options = {"cwd": folder, "env": env, "check": True, "stdout": subprocess.DEVNULL}
    return lambda: subprocess.run([sys.executable, *words], **options)


if __name__ == "__main__":
    print(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        symgd.generate(FORMULA, output=Path(folder, "made.py"))
        command, module, bare, jax = race(
            process(folder, "-m", "symgd", "run", FORMULA, "--start", "4,4"),
            process(folder, "-c", "import made; assert made.minimize([4, 4]).success"),
            process(folder, "-c", "import numpy"),
            process(folder, "-c", JAX),
            rounds=5,
        )
    row("symgd run", command, JAX=jax)
    row("generated module", module, JAX=jax)
    row("(importing numpy alone)", bare, JAX=jax)
