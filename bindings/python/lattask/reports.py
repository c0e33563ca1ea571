"""What a command finds."""

from __future__ import annotations

from typing import Any

import numpy

from .eigenpairs import Eigenpairs
from .gauge_fields import Gauge


class Report(dict[str, Any]):
    """The keys and bits of a command's JSON. Lists of numbers are arrays, in which null is NaN."""

    _gauge: Gauge | None = None
    _eigenpairs: Eigenpairs | None = None

    @property
    def gauge(self) -> Gauge:
        """The field that `smear`, `flow` or `fix` has made of a field."""
        if self._gauge is None:
            raise AttributeError("only smear, flow and fix leave a field, and only of a field: read_gauge() gives one")
        return self._gauge

    @property
    def eigenpairs(self) -> Eigenpairs:
        """Those that `eigen` has found on a field."""
        if self._eigenpairs is None:
            raise AttributeError("only eigen leaves eigenpairs, and only on a field: read_gauge() gives one")
        return self._eigenpairs

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, (dict(self),)


def with_arrays(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, dict):
        return {key: with_arrays(item) for key, item in value.items()}
    if not isinstance(value, list) or not value:
        return value
    if all(item is None or type(item) in (int, float) for item in value):
        return numpy.array(value, float if None in value else None)
    items = [with_arrays(item) for item in value]
    is_table = all(isinstance(item, numpy.ndarray) and item.shape == items[0].shape for item in items)
    return numpy.array(items) if is_table else items
