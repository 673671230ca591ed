"""Tidy derivatives in closed form or, where that would be enormous, through named steps."""

from collections import Counter, defaultdict
from itertools import count

from symgd.errors import SymgdError
from symgd.formula.graph import ONE, ZERO, Formula, Node, node, variable, walk
from symgd.teach.arithmetic.words import length
from symgd.teach.working.textbook import CONDITIONS, derivatives, names_in, terms, total
from symgd.teach.working.tidy import Tidier

_ENORMOUS = 700  # operations in the derivative of one term, before tidying
_LONGEST_STEP = 24
_MOST_WORK = 1_000_000


class Closed:
    """The derivatives of one formula. A step's name is a variable that `steps` defines."""

    def __init__(self, formula: Formula, order: int = 1) -> None:
        self.steps: dict[Node, Node] = {}  # each uses only those before it
        self.root = formula.root
        self._taken = {*names_in([formula.root]), *formula.variables, *formula.steps.values()}
        if _swells(formula.root, order):
            self._cut(formula)
        self.tidier = Tidier(*self.steps.values(), self.root)
        # For a step that is a derivative: of what, by what, and the body that gave it.
        self.origins: dict[Node, tuple[str, tuple[str, ...], Node]] = {}
        self.slopes: defaultdict[str, dict[Node, Node]] = defaultdict(dict)  # of the steps
        self._terms: dict[Node, dict[str, list[tuple[int, int, Node]]]] = {}
        self._work = 0

    def _cut(self, formula: Formula) -> None:
        nodes = walk([formula.root])
        uses = Counter(arg for each in nodes for arg in each.args)
        within_sum = {each.args[0] for each in nodes if each.op in ("add", "sub")}
        fresh = (f"t{k}" for k in count(1) if f"t{k}" not in self._taken)
        made: dict[Node, Node] = {}
        sizes: dict[Node, int] = {}
        for each in nodes:
            made[each] = node(each.op, *(made[arg] for arg in each.args), value=each.value)
            sizes[each] = 1 + sum(sizes[arg] for arg in each.args)
            running = each in within_sum and each.op in ("add", "sub")
            long = sizes[each] > (6 if uses[each] > 1 else _LONGEST_STEP)
            wanted = each in formula.steps or (long and (uses[each] > 1 or not running))
            if wanted and each.args and each is not formula.root and each.op not in CONDITIONS:
                name = variable(formula.steps.get(each) or next(fresh))
                self._taken.add(name.value)
                self.steps[name], made[each], sizes[each] = made[each], name, 1
        self.root = made[formula.root]

    def partial(self, root: Node, x: str) -> Node:
        """The derivative of the formula, or of one of its derivatives.

        The derivative of each step under it, unless short, becomes a step too.
        """
        slopes = self.slopes[x]
        slopes[variable(x)] = ONE
        for name, body in self.needed([root]).items() if self.steps else ():
            if name not in slopes:
                slopes[name] = self._named(name, x, self._differentiated(body, x))
        return self._differentiated(root, x)

    def _differentiated(self, root: Node, x: str) -> Node:
        if root not in self._terms:  # So that a long sum costs each variable only its own terms.
            self._terms[root] = defaultdict(list)
            for k, (sign, term) in enumerate(terms(root)):
                for name in names_in([term]):
                    key = "" if variable(name) in self.steps else name
                    self._terms[root][key].append((k, sign, term))
        holding = sorted({*self._terms[root][x], *self._terms[root][""]}, key=lambda t: t[0])
        nodes, slopes = walk(term for *_, term in holding), self.slopes[x]
        self._work += len(nodes) + 1
        if self._work > _MOST_WORK:
            raise SymgdError("There are too many derivatives to write out. Choose some with --wrt.")
        known = {each: slopes[each] for each in nodes if slopes.get(each, ZERO) is not ZERO}
        derivatives(nodes, known)
        return self.tidier.tidy(total((sign, known.get(t, ZERO)) for _, sign, t in holding))

    def _named(self, step: Node, x: str, slope: Node) -> Node:
        if length(slope) <= 3:
            return slope
        stem, by, _ = self.origins.get(step, (step.value, (), step))
        by = (*by, x)
        name = f"d{len(by) if len(by) > 1 else ''}{stem}_" + "_".join(f"d{y}" for y in by)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        self.steps[variable(name)] = slope
        self.origins[variable(name)] = stem, by, self.steps[step]
        return variable(name)

    def needed(self, roots: list[Node]) -> dict[Node, Node]:
        """The steps that the roots rest on."""
        wanted = set(walk(roots))
        for name, body in reversed(self.steps.items()):
            if name in wanted:
                wanted.update(walk([body]))
        return {name: body for name, body in self.steps.items() if name in wanted}


def _swells(root: Node, order: int) -> bool:
    parts = [term for _, term in terms(root)]
    if length(*parts) > _ENORMOUS:
        return True
    for times in range(1, order + 1):
        nodes = walk(parts)
        known = derivatives(nodes, {each: ONE for each in nodes if each.op == "variable"})
        parts = [known.get(part, part) for part in parts]
        if length(*parts) > _ENORMOUS * times**2:
            return True
    return False
