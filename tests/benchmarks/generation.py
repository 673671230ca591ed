"""From text to a callable gradient, on Rosenbrock's function written out."""

import sympy
from timing import duration, once, race, row, symbolic

import symgd


def written_out(n):
    return " + ".join(f"100*(x{i + 1} - x{i}**2)**2 + (1 - x{i})**2" for i in range(n - 1))


def by_sympy(n):
    sympy.core.cache.clear_cache()
    f, names = symbolic(written_out(n), n)
    return sympy.lambdify(names, [f.diff(name) for name in names], cse=True)


if __name__ == "__main__":
    print(__doc__)
    point = [k / 100 for k in range(100)]
    assert abs(symgd.build(written_out(100)).gradient(point) - by_sympy(100)(*point)).max() < 1e-9
    ours, theirs = race(lambda: symgd.build(written_out(100)), lambda: by_sympy(100), rounds=3)
    row("100 variables", ours, sympy=theirs)
    small, large = (
        min(once(lambda n=n: symgd.build(written_out(n))) for _ in range(3)) for n in (500, 5000)
    )
    print(f"  500 variables {duration(small)}, 5,000 {duration(large)}: {large / small:.1f} times")
