"""Write out `down_bowl` in floats, which for a few variables are far quicker than LAPACK's call."""

import ast

from symgd.emit.passes.syntax import altered, parameters, parse


def cholesky(function: ast.FunctionDef, count: int) -> ast.FunctionDef:
    """By elimination on the upper triangle, which gives H = L D L' with no square roots."""
    places, bounded = range(count), "free" in (each.arg for each in parameters(function))
    rows = (", ".join(f"h{i}_{j}" if i <= j else "_" for j in places) for i in places)
    lines = [", ".join(f"({row},)" for row in rows) + ", = hess"]
    lines += [", ".join(f"d{i}" for i in places) + ", = push"]
    for i in places:
        lines += [f"least{i} = FIRM*abs(h{i}_{i}) + TINY", f"h{i}_{i} += damping"]
        if bounded:  # It moves no more than if its curvature were infinite.
            lines += [f"if not free[{i}]:", f"    h{i}_{i}, least{i} = math.inf, 0.0"]
    for i in places:
        lines += [f"if not h{i}_{i} > least{i}:", f"    return (math.nan,)*{count}"]
        for j in places[i + 1 :]:
            lines += [f"l{j}_{i} = h{i}_{j}/h{i}_{i}", f"d{j} -= l{j}_{i}*d{i}"]
            lines += [f"h{j}_{k} -= l{j}_{i}*h{i}_{k}" for k in places[j:]]
    for i in reversed(places):
        later = "".join(f" - l{j}_{i}*d{j}" for j in places[i + 1 :])
        lines += [f"d{i} = -d{i}/h{i}_{i}{later}"]
    lines += ["return " + ", ".join(f"d{i}" for i in places) + ","]
    return altered(function, body=[function.body[0], *parse("\n".join(lines))])
