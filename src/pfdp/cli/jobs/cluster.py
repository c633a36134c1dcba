"""A Dask cluster as an executor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pfdp.errors import require

#: Seconds. Half of Dask's own default, so that a wrong address fails sooner.
_CONNECTION_TIMEOUT = 15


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
        with distributed.Client(address, timeout=_CONNECTION_TIMEOUT, set_as_default=False) as client:
            yield _Cluster(client)
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise OSError(f"the cluster at {address} lost part of the job: {error}") from None
    except ModuleNotFoundError as error:
        raise OSError(f"the workers of the cluster at {address} lack {error.name}") from None
