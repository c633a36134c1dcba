"""A Dask cluster as an executor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pfdp.errors import require


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def share(self, function: Callable[..., Any]) -> Any:
        """As a task and not as scattered data, so that the scheduler can make it again after a worker dies."""
        return self.submit(bytes, require("cloudpickle", "dask", "--scheduler").dumps(function))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, pure=False)


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """The cluster at `address`, or None for no address."""
    if address is None:
        yield None
        return
    distributed = require("distributed", "dask", "--scheduler")
    try:
        with distributed.Client(address, timeout=15, set_as_default=False) as client:
            yield _Cluster(client)
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise OSError(f"the cluster at {address} lost part of the job: {error}") from None
    except ModuleNotFoundError as error:
        raise OSError(f"the workers of the cluster at {address} lack {error.name}") from None
