"""Every benchmark, each in a process of its own: python tests/benchmarks"""

import subprocess
import sys
from pathlib import Path

SCRIPTS = (
    "loop",
    "generation",
    "solve --all",
    "constrained --all",
    "programming",
    "vectors",
    "chain",
    "compiled",
    "many",
    "cold",
    "fitting",
    "marking",
    "page",
)

for name, *flags in map(str.split, SCRIPTS):
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *flags], check=False)
    print(flush=True)
