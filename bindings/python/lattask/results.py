"""A campaign's results as arrays."""

from __future__ import annotations

import json
import math
import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy
from numpy.typing import NDArray

from ._commands.host import decoded, host
from ._core.native import FilePath, Native, ffi, file_name
from .errors import Error, LattaskWarning
from .reports import Report


class StepResults(dict[str, NDArray[numpy.float64]]):
    """One step's arrays by their names in the exports, such as "m0.05". Each has a row for each configuration.

    Attributes:
        configurations: the names of the rows.
        dims: the extents of each row's lattice.
        recipe: the step's "command" and "parameters", and the recipe that it starts "from".
        attributes: by name, what an array is of, such as its "mass".
        warnings: the configurations that have each.
    """

    configurations: list[str]
    dims: list[list[int]]
    recipe: dict[str, Any]
    attributes: dict[str, dict[str, Any]]
    warnings: dict[str, list[str]]

    def __missing__(self, name: str) -> NDArray[numpy.float64]:
        raise KeyError(f"there is no {name!r}; the step has {', '.join(self) or 'no result yet'}")


class Results(Mapping[str, Any]):
    """All arrays by "STEP/NAME", as `gvar.dataset.avg_data` takes them. `results["STEP"]` gives one step's.

    Attributes:
        steps: the `StepResults` by name.
        report: what `lattask run` prints, if they come from a run.
    """

    def __init__(self, steps: dict[str, StepResults]) -> None:
        self.steps = steps
        self.report: Report | None = None

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        step, _, name = str(key).partition("/")
        if step not in self.steps:
            raise KeyError(f"there is no step {step!r}; the campaign has {', '.join(self.steps)}")
        return self.steps[step][name] if name else self.steps[step]

    def __iter__(self) -> Iterator[str]:
        return (f"{step}/{name}" for step, arrays in self.steps.items() for name in arrays)

    def __len__(self) -> int:
        return sum(map(len, self.steps.values()))

    def __repr__(self) -> str:
        return f"<lattask.Results: {len(self)} arrays of {len(self.steps)} steps>"


def datasets_in(folder: FilePath) -> tuple[Results, list[str]]:
    """With the warnings of what is left out."""
    found: list[tuple[dict[str, Any], NDArray[numpy.float64]]] = []
    failures: list[BaseException] = []

    def take(_context: Native, description: Native, values: Native) -> None:
        about = json.loads(ffi.string(description))
        numbers = numpy.frombuffer(ffi.buffer(values, 8 * math.prod(about["shape"])))
        found.append((about, numbers.reshape(about["shape"]).copy()))

    reader = ffi.callback("lattask_host_reader", take, onerror=lambda _kind, failure, _trace: failures.append(failure))
    answer = decoded(host.lattask_host_results(file_name(folder), reader, ffi.NULL))
    if failures:
        raise failures[0]
    if answer["message"]:
        raise Error(answer["message"], "file")
    steps = {}
    for described in answer["steps"]:
        step = steps[described.pop("name")] = StepResults()
        vars(step).update(described, attributes={})
    for about, array in found:
        steps[about["step"]][about["name"]] = array
        steps[about["step"]].attributes[about["name"]] = about["attributes"]
    return Results(steps), answer["warnings"]


def read_results(folder: FilePath) -> Results:
    """What a campaign has stored so far, with the names and numbers of its exports."""
    results, omissions = datasets_in(folder)
    for omission in omissions:
        warnings.warn(f"{os.fsdecode(folder)}: {omission}", LattaskWarning, stacklevel=2)
    return results
