"""Sums of products, arranged so that each is a product of vectors and matrices."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from symgd.formula.graph import ONE, Node, fold, node

_MOST = 24  # factors that a term is taken apart into


class Factor(NamedTuple):
    node: Node
    divides: bool = False


def factors(term: Node) -> list[Factor]:
    """A term's factors, as far as they vary with different indices."""
    found, pending = list[Factor](), [Factor(term)]
    while pending:
        each, divides = factor = pending.pop()
        mixed = each.op in ("mul", "div") and len({frozenset(a.indices) for a in each.args}) > 1
        if not mixed or len(found) + len(pending) > _MOST:
            found.append(factor)
        else:
            left, right = each.args
            pending += [Factor(right, divides != (each.op == "div")), Factor(left, divides)]
    return found


def product(parts: Iterable[Factor]) -> Node:
    above, *rest = sorted(parts, key=lambda part: part.divides)
    first = node("div", ONE, above.node) if above.divides else above.node
    return reduce(lambda a, b: node("div" if b.divides else "mul", a, b.node), rest, first)


def factored(roots: Iterable[Node]) -> dict[Node, Node]:
    """What each node becomes, when a sum over a matrix keeps only the factors that it must.

    So the sum over j of A[i, j]*x[i]*x[j] is x[i] times that of A[i, j]*x[j].
    """

    def rewrite(old: Node, args: list[Node]) -> Node:
        if old.op == "neg" and len(args[0].indices) > 1 and len(parts := factors(args[0])) > 1:
            least = min(parts, key=lambda part: len(part.node.indices))
            parts[parts.index(least)] = least._replace(node=node("neg", least.node))
            return product(parts)
        if old.op != "sum" or len(args[0].indices) < 2 or args[1] not in args[0].indices:
            return old if tuple(args) == old.args else node(old.op, *args, value=old.value)
        term, index = args
        parts = factors(term)
        inside = [part for part in parts if index in part.node.indices]
        outside = [part for part in parts if index not in part.node.indices]
        total = node("sum", product(inside) if outside else term, index)
        return product([*outside, Factor(total)])

    return fold(roots, rewrite)


def chained(term: Node, index: Node, depth: int = _MOST) -> Node:
    """The sum of a term. If that is (A@B)@x, it becomes A@(B@x), which needs no new matrix."""
    while depth and len(term.indices) == 2 and not any(each.indices[1:] for each in term.indices):
        parts = factors(term)
        matrix, *others = sorted(parts, key=lambda part: -len(part.node.indices))
        if matrix.divides or matrix.node.op != "sum" or index not in matrix.node.indices:
            break
        inside, middle = matrix.node.args
        pair = factors(inside)
        vector = others and all(part.node.indices in ((), (index,)) for part in others)
        if not vector or len(inside.indices) != 3 or any(part.node.indices[2:] for part in pair):
            break
        near = [part for part in pair if index in part.node.indices]
        far = [part for part in pair if index not in part.node.indices]
        if not far or any({*part.node.indices} - {index, middle} for part in near):
            break
        term, index = (
            product([*far, Factor(chained(product(near + others), index, depth - 1))]),
            middle,
        )
    return node("sum", term, index)


def operands(term: Node, index: Node) -> list[Node]:
    """The arrays whose product a sum adds up: two for a matrix product, and one for none."""
    if index not in term.indices:
        return [term]
    if len(term.indices) == 1:
        pair = term.op == "mul" and all(arg.indices for arg in term.args)
        return [*term.args] if pair else [term]
    parts = factors(term)
    spans = [frozenset(part.node.indices) for part in parts]
    widest = [span for span in dict.fromkeys(spans) if not any(span < other for other in spans)]
    if len(widest) == 1 and frozenset([index]) in spans:
        widest.insert(spans[0] == widest[0], frozenset([index]))
    groups: dict[frozenset[Node], list[Factor]] = {span: [] for span in widest}
    for part, span in zip(parts, spans, strict=True):
        groups[min((each for each in widest if span <= each), key=len)].append(part)
    return [*map(product, groups.values())] if len(groups) > 1 else [term]
