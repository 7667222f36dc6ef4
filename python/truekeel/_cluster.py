"""Dask in the place of the batch executor's threads."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from . import _native, _plug_ins

MakeJob = Callable[[int], tuple[str, Any, int]]
TakeOutcome = Callable[[int, Any], None]

# Enough to keep a large cluster busy, while memory does not grow with the number of runs.
MOST_IN_FLIGHT = 2048


class Job:
    """What a worker runs. As an object, Dask does not search its settings for keys of its own."""

    def __init__(self, task: str, settings: Any, seed: int) -> None:
        self.version, self.arguments = _native.version, (task, settings, seed)
        self.plug_ins = dict(_plug_ins.added)

    def __call__(self) -> Any:
        if self.version != _native.version:
            raise RuntimeError(f"a worker has truekeel {_native.version}, not {self.version}")
        for (function, name), arguments in self.plug_ins.items():
            _plug_ins.add(function, name, *arguments)
        return _native.run_job(*self.arguments)


@contextlib.contextmanager
def connect(cluster: Any) -> Iterator[Callable[[int, MakeJob, TakeOutcome], None]]:
    import distributed

    def execute(count: int, make: MakeJob, take: TakeOutcome) -> None:
        waiting = iter(range(count))
        indices = {}
        finishing = distributed.as_completed(loop=client.loop)

        def submit(room: int) -> None:
            for index in itertools.islice(waiting, room):
                future = client.submit(Job(*make(index)), pure=False)
                indices[future] = index
                finishing.add(future)

        try:
            submit(MOST_IN_FLIGHT)
            for future in finishing:
                try:
                    outcome = future.result()
                except distributed.KilledWorker:
                    outcome = {"metrics": [], "error": "the run ended every worker that tried it"}
                take(indices.pop(future), outcome)
                submit(1)
        finally:
            client.cancel(list(indices))

    borrowed = isinstance(cluster, distributed.Client)
    with contextlib.nullcontext(cluster) if borrowed else distributed.Client(cluster) as client:
        yield execute
