"""A constraint in the graph: a comparison, inside a sum for each index that it holds for."""

from typing import NamedTuple

from symgd.formula.graph import Node

SIGNS = {"le": "<=", "ge": ">=", "eq": "="}


class Sides(NamedTuple):
    left: Node
    sign: str  # <=, >= or =
    right: Node
    indices: tuple[Node, ...]  # outermost first


def sides(constraint: Node) -> Sides:
    indices = []
    while constraint.op == "sum":
        constraint, index = constraint.args
        indices.append(index)
    return Sides(constraint.args[0], SIGNS[constraint.op], constraint.args[1], tuple(indices))
