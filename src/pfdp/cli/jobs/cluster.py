"""A Dask cluster as an executor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from pfdp.cli.terminal import tell
from pfdp.errors import require

#: Seconds. Half of Dask's own default, so that a wrong address fails sooner.
_CONNECTION_TIMEOUT = 15
#: Seconds between counts of the workers: soon for a person who waits, and no load on the scheduler.
_WATCH_INTERVAL = 2


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def share(self, function: Callable[..., Any]) -> Any:
        """As a task and not as scattered data, so that the scheduler can make it again after a worker dies."""
        cloudpickle = require("cloudpickle", "dask", "--scheduler")
        return self.submit(bytes, cloudpickle.dumps(function))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, pure=False)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """The cluster at `address`, with as much of an executor's interface as `pfdp.runtime.remote` uses."""
    distributed = require("distributed", "dask", "--scheduler")
    try:
        with (
            distributed.Client(address, timeout=_CONNECTION_TIMEOUT, set_as_default=False) as client,
            _watching(client, address),
        ):
            yield _Cluster(client)
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise OSError(f"the cluster at {address} lost part of the job: {error}") from None
    except ModuleNotFoundError as error:
        raise OSError(f"the workers of the cluster at {address} lack {error.name}") from None


@contextmanager
def _watching(client: Any, address: str) -> Iterator[None]:
    """Says when the cluster has no workers. The job goes on waiting, since a queue or an autoscaler may bring some."""
    finished = Event()

    def watch() -> None:
        had_workers = True
        while not finished.wait(_WATCH_INTERVAL):
            with suppress(Exception):  # if the scheduler is lost, the job's own calls say so
                has_workers = bool(client.nthreads())
                if had_workers and not has_workers:
                    tell(f"the cluster at {address} has no workers; waiting for one (Ctrl-C stops the job)")
                elif has_workers and not had_workers:
                    tell("a worker has joined; the job goes on")
                had_workers = has_workers

    Thread(target=watch, name="pfdp-cluster-watch", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
