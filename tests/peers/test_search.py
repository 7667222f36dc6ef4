import importlib
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", ["branin", "hartmann", "rosenbrock"])
def test_the_search_is_no_worse_than_hyperopt_over_twenty_seeds(monkeypatch, name):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    (row,) = importlib.import_module("bench_search").compare(name, (40,))
    assert 0 <= row.ours <= row.peer
