"""The commands as functions. Each runs the command's own code, and gives the keys and bits of its JSON.

An option is a keyword, with underscores for dashes: a list is a sequence or an array, and a flag is True.
A measurement takes a gauge field or a path. A field is used as it is, on its own runtime, and stays unchanged. A path
is treated as by the command, on a runtime that lasts for the call and takes the options for placement.
"""

from __future__ import annotations

import os
from typing import Any, TypeAlias

from ._commands import running
from ._commands.options import Option, documented, words_for
from ._core.native import FilePath
from .eigenpairs import Eigenpairs
from .errors import ArgumentError
from .gauge_fields import Gauge
from .reports import Report

Links: TypeAlias = Gauge | FilePath
Modes: TypeAlias = Eigenpairs | Report | FilePath | None

_FIELD_NAME = "gauge_field"  # in messages, and in the names of propagators' files


def _on_files(command: str, paths: list[FilePath], options: dict[str, Any]) -> Report:
    communicator = options.pop("communicator", None)
    return running.run_on_files(words_for(command, [os.fsdecode(path) for path in paths], options), communicator)


def _measure(command: str, links: Links, options: dict[str, Any], *more_paths: FilePath) -> Report:
    modes = options.get("eigenvectors")
    if isinstance(modes, Report):
        if modes._eigenpairs is None:
            raise TypeError("eigenvectors takes the report of eigen() on a gauge field, and this has no eigenpairs")
        modes = modes.eigenpairs
    if isinstance(modes, Eigenpairs):
        options["eigenvectors"] = None
        if not isinstance(links, Gauge):
            raise TypeError("eigenpairs go with a gauge field, and not with its path: read_gauge() gives one")
    if isinstance(links, Gauge):
        if options.pop("communicator", None) is not None:
            raise ArgumentError("communicator applies only with a file: a field stays on its own runtime")
        words = words_for(command, [_FIELD_NAME, *map(os.fsdecode, more_paths)], options)
        return running.run_on_field(words, links, modes if isinstance(modes, Eigenpairs) else None)
    if not isinstance(links, str | os.PathLike):
        advice = "; lattask.gauge() makes one of an array" if hasattr(links, "shape") else ""
        raise TypeError(f"{command}() takes a Gauge or a path, not {type(links).__name__}{advice}")
    return _on_files(command, [links, *more_paths], options)


@documented
def pion(links: Links, /, *, eigenvectors: Modes = None, **options: Option) -> Report:
    """The pion correlator, as in `pion(u, action="hisq", mass=[0.05])["correlators"][0]["values"]`.

    `eigenvectors` may be eigenpairs in memory too. A solve that falls short raises `NotConverged`, with the report.
    """
    return _measure("pion", links, {"eigenvectors": eigenvectors, **options})


@documented
def hadrons(links: Links, /, *, eigenvectors: Modes = None, **options: Option) -> Report:
    """Mesons and the nucleon, as in `hadrons(u, action="hisq", mass=0.05, channels=["pion5", "nucleon"])`."""
    return _measure("hadrons", links, {"eigenvectors": eigenvectors, **options})


@documented
def lma(links: Links, /, *, eigenvectors: Modes = None, **options: Option) -> Report:
    """Mesons with low-mode averaging, as in `lma(u, action="hisq", mass=0.01, channels=["rhox"], deflate=32)`."""
    return _measure("lma", links, {"eigenvectors": eigenvectors, **options})


@documented
def condensate(links: Links, /, *, eigenvectors: Modes = None, **options: Option) -> Report:
    """The chiral condensate, as in `condensate(u, action="hisq", mass=0.05, hits=12, seed=1)["condensates"]`."""
    return _measure("condensate", links, {"eigenvectors": eigenvectors, **options})


@documented
def eigen(links: Links, /, **options: Option) -> Report:
    """The low modes, as in `eigen(u, action="hisq", count=32)`. On a field, the report serves as `eigenvectors`."""
    return _measure("eigen", links, options)


@documented
def smear(links: Links, /, **options: Option) -> Report:
    """The history of a smearing, as in `smear(u, method="stout", steps=10)`, and on a field its end as `.gauge`."""
    return _measure("smear", links, options)


@documented
def flow(links: Links, /, **options: Option) -> Report:
    """The history of the gradient flow, as in `flow(u, action="wilson", time=2)`; on a field its end is `.gauge`."""
    return _measure("flow", links, options)


@documented
def fix(links: Links, /, **options: Option) -> Report:
    """Gauge fixing, as in `fix(u, gauge="coulomb")`. On a field, the fixed one is the report's `.gauge`."""
    return _measure("fix", links, options)


@documented
def loops(links: Links, /, **options: Option) -> Report:
    """Wilson loops, as in `loops(u, r_max=4, t_max=4)["wilson_loops"]`."""
    return _measure("loops", links, options)


@documented
def info(links: Links, /, **options: Option) -> Report:
    """Basic observables. For a field, the format and checksums are those of the ILDG file that would hold it."""
    return _measure("info", links, options)


@documented
def convert(links: Links, path: FilePath, /, **options: Option) -> Report:
    """Write a gauge file, as in `convert("in.ildg", "out.nersc", format="nersc")`."""
    return _measure("convert", links, options, path)


@documented
def generate(**options: Option) -> Report:
    """An ensemble's files, as in `generate(lattice=(8, 8, 8, 16), beta=5.8, count=20, seed=1, output="e")["files"]`.

    For sea quarks, add such as `action="hisq", u0=0.86, sea_masses=[0.01, 0.05], flavours=[2, 1]`.
    """
    return _on_files("generate", [], options)


@documented
def report(folder: FilePath, /, **options: Option) -> Report:
    """A campaign's means and fits, which also go to a page in its folder."""
    return _on_files("report", [folder], options)
