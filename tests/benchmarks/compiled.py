"""The numba back end, beside jax.jit over lax.while_loop doing the same iterations in float64."""

import jax
import jax.numpy as jnp
import numpy as np
import sympy
from timing import ROSENBROCK, SMALL, race, row, summary, symbolic

import symgd

jax.config.update("jax_enable_x64", True)


def by_jax(f, rate, most):
    slope = jax.grad(f)

    def going(state):
        return (state[1] >= 1e-6) & (state[2] < most)

    def step(state):
        move = rate * slope(state[0])
        return state[0] - move, jnp.linalg.norm(move), state[2] + 1

    return lambda x: jax.lax.while_loop(going, step, (x, jnp.inf, 0))[0]


def compare(name, formula, f, start, rate, most):
    module = symgd.build(formula, lr=rate, stop="step=1e-6", max_iter=most, backend="numba")
    start = np.array(start, float)
    many = start.ndim == 2
    ours = module.minimize_many if many else module.minimize
    theirs = jax.jit(jax.vmap(by_jax(f, rate, most)) if many else by_jax(f, rate, most))
    on_device = jnp.array(start)
    np.testing.assert_allclose(ours(start).x, theirs(on_device), rtol=1e-5, atol=1e-5)
    own, other = race(lambda: ours(start), lambda: theirs(on_device).block_until_ready(), rounds=5)
    return row(name, own, JAX=other)


def rosenbrock(x):
    return jnp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


if __name__ == "__main__":
    print(__doc__)
    ratios = []
    for count in (1, 10_000):
        for name, formula, start, rate in SMALL:
            f, names = symbolic(formula, len(start))
            starts = start + np.random.default_rng(0).uniform(-0.2, 0.2, (count, len(start)))
            case = (name, start, 5000) if count == 1 else (f"{name}, 10,000 starts", starts, 1000)
            f = sympy.lambdify([names], f, "jax")
            ratios.append(compare(case[0], formula, f, case[1], rate, case[2]))
    for n, most in ((1000, 1000), (1_000_000, 50)):
        start = np.random.default_rng(0).uniform(0, 1, n)
        ratios.append(compare(f"indexed sum, n = {n:,}", ROSENBROCK, rosenbrock, start, 5e-4, most))
    summary(ratios)
