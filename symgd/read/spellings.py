"""The spellings of operators and brackets, and what to say of signs that have no place."""

# How tightly each operator binds.
CHOICE, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER = range(1, 10)

# A token's kind: the ways to write it.
_KINDS = {
    "+": "+",
    "-": "-",
    "*": r"* .* \cdot \times \ast \odot ⊙ ∘",
    "/": r"/ ./ \div",
    "^": "^ ** .^",
    "//": "//",
    "@": "@",
    "lt": r"< \lt",
    "le": r"<= ≤ \le \leq \leqslant",
    "gt": r"> \gt",
    "ge": r">= ≥ \ge \geq \geqslant",
    "eq": "==",
    "ne": r"!= <> ~= ≠ \ne \neq",
    "and": r"& && ∧ \land \wedge",
    "or": r"|| ∨ \lor \vee",
    "not": r"~ ! ¬ \neg \lnot",
    "(": r"( \{ ⟨ \langle \begin{pmatrix} \begin{bmatrix}",
    ")": r") \} ⟩ \rangle \end{pmatrix} \end{bmatrix}",
    "[": r"[ \lbrack",
    "]": r"] \rbrack",
    "{": "{",
    "}": "}",
    "⌊": r"⌊ \lfloor",
    "⌋": r"⌋ \rfloor",
    "⌈": r"⌈ \lceil",
    "⌉": r"⌉ \rceil",
    "|": r"| \vert",
    "|(": r"\left| \left\vert \lvert",
    ")|": r"\right| \right\vert \rvert",
    "‖": r"‖ \| \Vert",
    "‖(": r"\left\| \left\Vert \lVert",
    ")‖": r"\right\| \right\Vert \rVert",
    "=": r"= := ≔ \coloneqq",
    ";": r"; \\",
    ",": ",",
    ":": ":",
    "_": "_",
    "...": "...",
    "'": "'",
    "top": r"⊤ \top \intercal",
    "∂": r"∂ ∇ \partial \nabla",
}
SYMBOLS = {word: kind for kind, words in _KINDS.items() for word in words.split()} | dict.fromkeys(
    "\r\n", "\n"
)
# The signs that say more than their kind does, between arrays.
SENSES = {".^": ".^", r"\cdot": "·", **dict.fromkeys((".*", r"\odot", "⊙", "∘"), ".*")}
SENSES |= dict.fromkeys(("⟨", r"\langle"), "⟨")
BUILTINS = {"√": "sqrt", "∛": "cbrt", "ℯ": "e", "ⅇ": "e", r"\mathrm{e}": "e"}

DERIVATIVE = "this is the notation of a derivative or a transpose. Type the function itself."
DOTS = "dots cannot stand for terms. Write each term, or sum(... for i in range(n))."
INFINITE = "a formula holds finite real numbers only."
_MISFITS = {
    "% has no place in a smooth formula. For a remainder write a - b*floor(a/b), for a "
    "percentage a/100; comments start with #.": r"% \bmod \mod",
    "angles are in radians. Multiply degrees by pi/180.": r"° \circ",
    "a formula has one value. Choose + or -.": r"± ∓ \pm \mp",
    "integrals are not supported. Type the result.": r"∫ \int",
    "products over an index are not supported. Write exp(sum(log(...))).": r"∏ \prod",
    "write a range as a chain, such as 0 <= x <= 1, or as for i in range(n).": r"∈ \in",
    "write a choice as where(condition, a, b).": r"? \begin{cases}",
    "a dot belongs in a number or after np or math. Write * to multiply, and exp(x) "
    "rather than x.exp().": ".",
    "this quotation mark is never closed.": '` "',
    "type only the function to minimise.": r"\arg \argmin \underset",
    DOTS: r"… ⋯ \dots \ldots \cdots",
    INFINITE: r"∞ \infty",
    DERIVATIVE: r"\prime \dot",
}
MISFITS = {word: cause for cause, words in _MISFITS.items() for word in words.split()}

# What Python makes of \frac, \beta, \alpha, \theta, \right... outside a raw string.
LOST_BACKSLASH = r"[\a\x08\f\v]|(?:\t(?:heta|imes|anh?|au|ext|frac)|\r(?:ight|ho)|\nabla)(?![a-z])"

# Text that another language reads differently, with what to say of it.
FOREIGN = (
    (r"norm\.(?:log)?[cp]df\b", "for the normal distribution, write normcdf(x) or normpdf(x)."),
    (
        r"(?<=[0-9.])[dD](?<![A-Za-z_][0-9][dD])[-+][0-9]++(?![\w.])(?=[*/)])",
        "this may be a Fortran exponent. For a power of ten write e, as in 1e-3; "
        "for a variable write 1*d - 3.",
    ),
    (
        r"0(?<![\w.]0)[xX][0-9A-Fa-f]{2,}+\b",
        "this may be hexadecimal. Write it in decimal, or as 0*x.",
    ),
)
