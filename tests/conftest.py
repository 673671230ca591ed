import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from symgd.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a symgd command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as exit:
            main([str(word) for word in words])
        return Outcome(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def shared_cases():
    """The folder of acceptance cases beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "cases"
    if not folder.is_dir():
        pytest.skip("the acceptance cases are not beside this checkout")
    return folder
