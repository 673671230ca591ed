import re
from graphlib import TopologicalSorter
from pathlib import Path

import symgd.read


def test_no_file_of_the_reader_is_in_a_circle_of_imports():
    files = {path.stem: path for path in Path(symgd.read.__file__).parent.glob("*.py")}
    imported = {
        name: {
            word
            for module, names in re.findall(
                r"from symgd\.read\.?(\w*) import (.*)", path.read_text("utf-8")
            )
            for word in ([module] if module else names.split(", "))
        }
        for name, path in files.items()
    }
    assert set(TopologicalSorter(imported).static_order()) == set(files)
