"""Importing this does each kind of job once, so that a worker's first answer is as quick as any."""

import gc

from symgd.web import explore, practise
from symgd.web.examples import EXAMPLES, EXERCISES

for example in EXAMPLES:
    explore.explore(example.form)
practise.check({"f": EXERCISES[1], "answer": "cos(x^2)"})
gc.freeze()  # A forked worker then shares this memory, where collecting would copy it.
