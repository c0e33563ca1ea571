"""The runtime, which owns the workers, and lattices."""

from __future__ import annotations

import math
import threading
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ._core import lifetime, mpi
from ._core.native import Native, characters, check, defaults, described, ffi, lib, options, require, wholes
from ._core.session import LatticeFacts, Session
from .errors import LattaskWarning

if TYPE_CHECKING:
    from typing_extensions import Self

_USUAL = defaults("lattask_runtime_options")


class Runtime:
    """The workers that run lattask's tasks. None of its options changes a bit of any result.

    Without one, lattask starts a default runtime when it is first needed. Within `with Runtime(...):` new lattices and
    fields belong to that one, and are closed with it. Threads may share it, and then take turns.

    Args:
        devices: "all", "cpu" or "gpu".
        threads: the CPU workers; 0 is one for each core.
        scheduler: "lattask", one of StarPU's policies, or the path of your own.
        simd: "best", "portable", "avx2", "avx512" or "neon".
        fuse: run consecutive operations on one tile as one task.
        tune: time the launch shapes of kernels, and remember the fastest.
        gpu_bytes: the most that fields take on each GPU, the rest waiting on the host; 0 is all.
        cpu_share: of the tiles, for the cores beside a GPU; below 0, as much as pays.
        communicator: one of mpi4py's, over whose ranks every lattice is spread. All make the same calls.
        ranks_apart: each rank has lattices of its own, and they only divide their nodes' cores and GPUs.
        group_size: unless 0, the same for groups of so many consecutive ranks.
    """

    def __init__(
        self,
        *,
        devices: Literal["all", "cpu", "gpu"] = _USUAL.devices,
        threads: int = _USUAL.threads,
        scheduler: str | None = None,
        simd: Literal["best", "portable", "avx2", "avx512", "neon"] = _USUAL.simd,
        fuse: bool = _USUAL.fuse,
        tune: bool = _USUAL.tune,
        gpu_bytes: float = _USUAL.gpu_bytes,
        cpu_share: float = _USUAL.cpu_share,
        communicator: object = None,
        ranks_apart: bool = _USUAL.ranks_apart,
        group_size: int = _USUAL.group_size,
    ) -> None:
        policy = characters("scheduler", scheduler)
        chosen = options(
            "lattask_runtime_options",
            devices=devices,
            threads=threads,
            scheduler=policy,
            simd=simd,
            fuse=fuse,
            tune=tune,
            gpu_bytes=gpu_bytes,
            cpu_share=cpu_share,
            communicator=None if communicator is None else mpi.address_of(communicator),
            ranks_apart=ranks_apart,
            group_size=group_size,
        )
        self._session = lifetime.start(self, chosen)
        if communicator is not None:  # which also keeps it: ranks must stop together, not when it happens to die
            mpi.before_finalize(self.close)
        workers, used = self.info["cpu_workers"], self.info["scheduler"]
        if threads not in (0, workers):
            message = f"there are {workers} CPU workers, not {threads}: runtimes share those of the first"
            warnings.warn(message, LattaskWarning, stacklevel=2)
        if scheduler and scheduler != used and "/" not in scheduler:  # a path does not say what its policy is named
            message = f"the scheduler is {used}, not {scheduler}: runtimes share that of the first"
            warnings.warn(message, LattaskWarning, stacklevel=2)

    @classmethod
    def _of(cls, session: Session) -> Runtime:
        runtime = cls.__new__(cls)
        runtime._session = session
        return runtime

    @property
    def _pointer(self) -> Native:
        self._session.check()
        return self._session.runtime

    @property
    def info(self) -> dict[str, Any]:
        """The workers, such as "cpu_workers", "gpus", "rank" and "ranks", and running counts, such as "peak_bytes"."""
        with self._session.lock:
            return described(lib.lattask_runtime_describe(self._pointer)[0])

    @property
    def closed(self) -> bool:
        return bool(self._session.obstacle)

    def close(self) -> None:
        """Wait for its tasks, and close all that was made on it."""
        lifetime.stop(self._session)

    def __enter__(self) -> Self:
        self._session.check()
        _entered.append((threading.get_ident(), self))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        _entered[:] = [entry for entry in _entered if entry[1] is not self]
        lifetime.stop(self._session, drops_work=failure is not None)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a lattask.Runtime cannot be copied or pickled")

    def __repr__(self) -> str:
        if self.closed:
            return "<closed lattask.Runtime>"
        return "<lattask.Runtime: CPU workers {cpu_workers}, GPUs {gpus}, ranks {ranks}>".format(**self.info)


class _Thread(threading.local):
    lent: Runtime | None = None


_thread = _Thread()
_entered: list[tuple[int, Runtime]] = []
_default: Runtime | None = None


def current_runtime() -> Runtime:
    """The runtime of the innermost `with` block, this thread's first; or else the default one, which this starts."""
    global _default
    entered = list(_entered)
    own = [runtime for thread, runtime in entered if thread == threading.get_ident()]
    if own and _thread.lent is None:
        return own[-1]
    if _thread.lent is not None or entered:
        return _thread.lent or entered[-1][1]
    with lifetime.lock:
        if _default is None or _default.closed:
            _default = Runtime()
        return _default


def _facts_of(lattice: Native) -> LatticeFacts:
    dims, tiles = lib.lattask_lattice_dims(lattice)[0:4], lib.lattask_lattice_tiles(lattice)[0:2]
    return LatticeFacts(lattice, tuple(dims), tuple(tiles), lib.lattask_lattice_gpu(lattice))


class Lattice:
    """The sites that fields live on. Those of one runtime with the same extents and tiles are equal.

    Args:
        dims: the extents along x, y, z and t, each even.
        tiles: how many pieces it is cut into along z and t, for the workers; by default as suits them.
        runtime: by default the current one.
    """

    def __init__(
        self, dims: Sequence[int], *, tiles: Sequence[int] | None = None, runtime: Runtime | None = None
    ) -> None:
        extents, cuts = wholes("dims", dims, 4), [0, 0] if tiles is None else wholes("tiles", tiles, 2)
        runtime = current_runtime() if runtime is None else require("runtime", runtime, Runtime)
        session = runtime._session
        with session.lock:
            session.check()
            if (*extents, *cuts) not in session.lattices:
                place = ffi.new("lattask_lattice **")
                check(lib.lattask_lattice_create(session.runtime, extents, cuts, place))
                session.own(place[0], lib.lattask_lattice_free)
                made = _facts_of(place[0])
                session.lattices[(*extents, *cuts)] = session.lattices.setdefault((*extents, *made.tiles), made)
            self._describe(runtime, session.lattices[(*extents, *cuts)])

    def _describe(self, runtime: Runtime, facts: LatticeFacts) -> Self:
        self._runtime, self._session = runtime, runtime._session
        self._address, self._dims, self._tiles, self._gpu = facts
        return self

    @classmethod
    def _usual(cls, dims: tuple[int, ...]) -> Lattice:
        """`Lattice(dims)`, which is quick where the current runtime has it already."""
        runtime = current_runtime()
        facts = runtime._session.lattices.get((*dims, 0, 0))
        return cls(dims) if facts is None else cls.__new__(cls)._describe(runtime, facts)

    @classmethod
    def _lent(cls, runtime: Runtime, pointer: Native) -> Lattice:
        """One that C code owns. It stands for its extents from now on."""
        facts = _facts_of(pointer)
        for tiles in ((0, 0), facts.tiles):
            runtime._session.lattices[(*facts.dims, *tiles)] = facts
        return cls.__new__(cls)._describe(runtime, facts)

    @property
    def _pointer(self) -> Native:
        self._session.check()
        return self._address

    @property
    def runtime(self) -> Runtime:
        return self._runtime

    @property
    def dims(self) -> tuple[int, ...]:
        """Along x, y, z and t. An array's axes are in the reverse order."""
        return self._dims

    @property
    def tiles(self) -> tuple[int, ...]:
        return self._tiles

    @property
    def volume(self) -> int:
        return math.prod(self._dims)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lattice) and other._session is self._session and other._address == self._address

    def __hash__(self) -> int:
        return hash(self._address)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lattice, (self._dims,)

    def __deepcopy__(self, _: object = None) -> Lattice:
        return self

    __copy__ = __deepcopy__

    def __str__(self) -> str:
        return "x".join(map(str, self._dims))

    def __repr__(self) -> str:
        return f"lattask.Lattice({self._dims}, tiles={self._tiles})"
