"""The same steps on many configurations, as one graph. docs/workflows.md describes what a run does."""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy

from . import commands
from ._commands import running
from ._commands.host import COMMANDS
from ._commands.options import Option, as_keywords, documented, name_of_option, suggestion, words_for
from ._core import mpi
from ._core.native import FilePath, characters, real, require
from ._steps.loading import Loader
from .errors import ArgumentError, Error
from .reports import Report
from .results import Results, datasets_in
from .runtime import Lattice
from .steps import AnyKind, NativeKinds, StepKind

_NAME = "<campaign>"  # in place of a workflow file's
_HANDED_OVER = ("eigenvectors", "multigrid", "propagators")
_VARIABLE = r"\$\{?(\w+)\}?"
_NOT_PLAIN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def _run(
    workflow: str,
    options: dict[str, Any],
    kinds: Iterable[tuple[str, AnyKind]] = (),
    text: str | None = None,
    wording: Callable[[str], str] = as_keywords,
) -> Report:
    communicator, limit = options.pop("communicator", None), options.get("time_limit")
    if communicator is not None:
        mpi.address_of(communicator)  # which checks it
    words, loader = words_for("run", [workflow], options), Loader()
    own = NativeKinds(kinds) if communicator is None else NativeKinds(kinds, communicator.bcast)
    lent = {"workflow": characters("the campaign", text), "kinds": own.pointer, "load_python": loader.pointer}
    try:
        seconds = None if limit is None else real("time_limit", limit)
        return running.run_on_files(words, communicator, seconds, wording, (own, loader), **lent)
    except Error as error:
        causes = loader.failures + [failure for kinds in (own, *loader.loaded) for failure in kinds.failures]
        raise error from causes[0] if causes else None
    finally:
        for each in (own, *loader.loaded):
            each.keep_versions()


@documented
def run(workflow: FilePath, /, **options: Option) -> Report:
    """Run a workflow file, as in `run("workflow.yaml", output="results")`. `read_results` then gives the arrays.

    Where configurations fail, or `time_limit` leaves some, it raises `Unfinished`, which has the report.
    """
    return _run(os.fsdecode(workflow), options)


def _plain(value: object) -> object:
    """For what JSON has no form of its own."""
    if isinstance(value, numpy.ndarray | numpy.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Lattice):
        return value.dims
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | set | frozenset):
        return list(value)
    raise TypeError(f"a campaign cannot hold a {type(value).__name__}: only numbers, texts, paths and lists of those")


def _line(value: object) -> str:
    text = json.dumps(value, default=_plain, ensure_ascii=False)
    return _NOT_PLAIN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _names_in_scan(name: str, scan: Mapping[str, Any]) -> re.Pattern[str]:
    """Matches the names of the steps that a scan makes, also with other variables in the place of its own."""
    parts = re.split(_VARIABLE, name)
    parts[::2] = map(re.escape, parts[::2])
    for i in range(1, len(parts), 2):
        values = scan.get(parts[i])
        texts = [re.escape(str(value)) for value in (values if isinstance(values, list) else [values])]
        parts[i] = f"({'|'.join([_VARIABLE, *texts])})"
    return re.compile("".join(parts))


class Campaign:
    """A workflow that is built in Python. Running it again is always safe, and computes only what is new.

        campaign = lattask.Campaign("ensemble/*.ildg")
        cooled = campaign.add("cooled", "smear", method="stout", steps=10)
        campaign.add("light", "pion", from_=cooled, action="hisq", mass=[0.01, 0.05])
        correlators = campaign.run("results")["light/m0.01"]

    Args:
        configurations: a path or shell pattern, or a list of them.
        generate: in their place, the options of `generate`, for a chain that the run makes.
        lattice: the extents, for files that lack them.
        load: plug-ins and Python files with kinds of step.
    """

    def __init__(
        self,
        configurations: FilePath | Iterable[FilePath] | None = None,
        *,
        generate: Mapping[str, object] | None = None,
        lattice: Lattice | Sequence[int] | str | None = None,
        load: FilePath | Iterable[FilePath] | None = None,
    ) -> None:
        if (configurations is None) == (generate is None):
            raise TypeError("a campaign has either configurations or generate")
        sources = configurations if generate is None else {"generate": generate}
        keys = {"configurations": sources, "lattice": lattice, "load": load}
        self._head = [f"{key}: {_line(value)}" for key, value in keys.items() if value is not None]
        self._loads_kinds = load is not None
        self._steps: dict[str, str] = {}
        self._scans: list[re.Pattern[str]] = []
        self._kinds: dict[str, AnyKind] = {}

    def _is_step(self, name: object) -> bool:
        return isinstance(name, str) and (name in self._steps or any(scan.fullmatch(name) for scan in self._scans))

    def _name_of(self, kind: str | Callable[..., Any], step: str) -> str:
        """Where functions may share a name, it depends on the step alone: a new name would redo the results."""
        if isinstance(kind, str):
            return kind
        if getattr(kind, "__module__", None) == commands.__name__:
            return kind.__name__
        own = kind if isinstance(kind, StepKind) else StepKind(kind)
        name, other = own.name, self._kinds.get(own.name, own)
        if own._may_have_namesakes or name in COMMANDS or not (other is own or other.function is kind):
            name = f"{name[:50]}-{zlib.crc32(os.fsencode(step)):08x}"
        self._kinds[name] = own
        return name

    def _check_names(self, kind: str, options: Iterable[str]) -> None:
        """A step cannot be taken out again, so slips are best found at once. What is loaded shows only in the run."""
        if self._loads_kinds or kind in self._kinds:
            return
        if kind not in COMMANDS:
            raise ArgumentError(f"there is no command {kind!r}{suggestion(kind, COMMANDS)}")
        for keyword in options:
            name_of_option(kind, keyword)

    def add(
        self,
        name: str,
        kind: str | Callable[..., Any],
        /,
        *,
        from_: str | None = None,
        scan: Mapping[str, Any] | None = None,
        **options: Option,
    ) -> str:
        """Add a step, and return its name.

        Args:
            kind: a command such as "pion" or `lattask.pion`, a function of your own (see `step`), or a loaded kind.
            from_: the step whose field it starts from.
            scan: the values of variables, for a step for each combination. "$x" in the name and options stands for x.
            options: the kind's own. As `eigenvectors`, `multigrid` or `propagators`, an earlier step's name takes
                what that step makes.
        """
        if require("name", name, str) in self._steps:
            raise ArgumentError(f"the campaign already has a step named {name!r}")
        handed = [key for key in _HANDED_OVER if self._is_step(options.get(key))]
        keys = {"name": name, "from": from_, "scan": scan, **{key: options.pop(key) for key in handed}}
        given = {key: value for key, value in keys.items() if value is not None}
        key = self._name_of(kind, name)
        self._check_names(key, options)
        self._steps[name] = _line({**given, key: options})
        if isinstance(scan, Mapping):
            self._scans.append(_names_in_scan(name, json.loads(self._steps[name])["scan"]))
        return name

    @property
    def workflow(self) -> str:
        """The text of a workflow file with these steps."""
        return "\n".join([*self._head, "steps:", *(f"  - {step}" for step in self._steps.values()), ""])

    def _wording(self, message: str) -> str:
        """Names the step in place of a line."""
        names = dict(enumerate(self._steps, len(self._head) + 2))

        def place(found: re.Match[str]) -> str:
            name = names.get(int(found[1] or 0))
            return found[2] or (f"step {name!r}: " if name else "")

        return as_keywords(re.sub(rf"^{_NAME}(?::(\d+))?: (step ')?", place, message))

    def _conduct(self, options: dict[str, Any]) -> Report:
        if not self._steps:
            raise ArgumentError("the campaign has no steps: add() one")
        return _run(_NAME, {"allow_code": True, **options}, self._kinds.items(), self.workflow, self._wording)

    def plan(self, output: FilePath | None = None, **options: Option) -> Report:
        """A dry run: what is left to do in that folder, and its memory and time."""
        return self._conduct({**options, "output": output, "dry_run": True})

    def run(self, output: FilePath, **options: Option) -> Results:
        """Do all that the folder lacks, and return all results. The options are those of `lattask.run`.

        Where configurations fail, or `time_limit` leaves some, it raises `Unfinished`; `read_results` gives the rest.
        """
        if options.get("dry_run"):
            raise TypeError("a dry run gives no results: call plan()")
        report = self._conduct({**options, "output": output})
        results, _ = datasets_in(output)  # the run has warned of omissions
        results.report = report
        return results

    def __repr__(self) -> str:
        return f"<lattask.Campaign: {', '.join(self._steps) or 'no steps'}>"
