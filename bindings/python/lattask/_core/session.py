"""Who owns the library's objects, and when they are freed.

A native object has a `Handle`, which counts its users: Python objects, other handles that need it, and calls in
progress. The last user frees it, so Python may delete objects in any order. A dying Python object only queues its
`Claim`, without running any Python code, as that would swallow a Ctrl-C. The session settles the queue under its lock.

Ctrl-C may come between any two calls here. So counts rise before a handle is shown to anyone, and fall after it is
withdrawn: at worst it lingers until its session ends.
"""

from __future__ import annotations

import collections
import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..errors import ArgumentError, Error
from .native import Native, lib

_MOST_SPARES = 4  # of a sort


class Handle:
    __slots__ = ("free", "needs", "pointer", "shelf", "users")

    def __init__(self, pointer: Native, free: Callable[[Native], None] | None, needs: tuple[Handle, ...]) -> None:
        self.pointer, self.free, self.needs = pointer, free, needs
        self.shelf: list[Handle] | None = None  # where it waits to be reused
        self.users = 0 if free else 1  # what is only borrowed has its owner


class Claim(weakref.ref[object]):
    """The handles that a Python object uses. They are none once it is closed."""

    __slots__ = ("handles",)
    handles: list[Handle]


class LatticeFacts(NamedTuple):
    pointer: Native
    dims: tuple[int, ...]
    tiles: tuple[int, ...]
    gpu: int


class Session:
    """All that is made on one runtime, or during one loan of it. Whoever calls the library holds its lock."""

    def __init__(self, runtime: Native, only_thread: int | None = None) -> None:
        self.runtime = runtime
        self.lock = threading.RLock()
        self.only_thread = only_thread
        self.shows_progress = only_thread is None and lib.lattask_runtime_describe(runtime).rank == 0
        self.obstacle = ""  # why nothing can be used any more
        self.calls = 0  # that are in progress, and may be calling back
        self.products = 0  # that operators' functions are computing
        self.lattices: dict[tuple[int, ...], LatticeFacts] = {}  # by extents and tiles
        self._spares: dict[object, list[Handle]] = collections.defaultdict(list)
        self._large_spares: dict[object, list[Handle]] = collections.defaultdict(list)
        self._owned: dict[Handle, None] = {}  # in the order of their making
        self._claims: dict[int, Claim] = {}
        self._dropped: collections.deque[Claim] = collections.deque()

    def check(self) -> None:
        if self.obstacle:
            raise ArgumentError(self.obstacle)
        if self.only_thread is not None and self.only_thread != threading.get_ident():
            raise RuntimeError("what a campaign lends to a step can be used only on that step's thread")

    def own(self, pointer: Native, free: Callable[[Native], None], needs: Iterable[Handle] = ()) -> Handle:
        handle = Handle(pointer, free, tuple(needs))
        self.hold(handle.needs)
        self._owned[handle] = None
        return handle

    def replace(self, borrowed: Handle, new: Handle) -> None:
        """Give the users of a borrowed object a new one, which nobody uses yet."""
        del self._owned[new]
        self._owned[borrowed] = None
        borrowed.pointer, borrowed.free, borrowed.users = new.pointer, new.free, borrowed.users - 1

    def hold(self, handles: Iterable[Handle]) -> None:
        for handle in handles:
            handle.users += 1

    def let_go(self, handles: Iterable[Handle]) -> None:
        for handle in handles:
            handle.users -= 1
            if handle.users > 0:
                continue
            if handle.shelf is not None and len(handle.shelf) < _MOST_SPARES:
                handle.shelf.append(handle)
            else:
                self._free(handle)

    def reuse(self, sort: object, make: Callable[[], Handle], is_large: bool = False) -> Handle:
        """One that nobody uses, with any content. When it dies, it is kept for a moment to serve its sort again."""
        self.settle()
        shelf = (self._large_spares if is_large else self._spares)[sort]
        handle = shelf.pop() if shelf else make()
        handle.shelf = shelf
        return handle

    def drop_spares(self, only_large: bool = False) -> None:
        for shelves in [self._large_spares] if only_large else [self._large_spares, self._spares]:
            for shelf in shelves.values():
                while shelf:
                    self._free(shelf.pop())

    def _free(self, handle: Handle) -> None:
        if handle.free is not None and not self.obstacle:
            del self._owned[handle]
            handle.free(handle.pointer)
            self.let_go(handle.needs)

    def claim_for(self, owner: object) -> Claim:
        claim = Claim(owner, self._dropped.append)
        claim.handles = []
        self._claims[id(claim)] = claim
        return claim

    def change(self, claim: Claim, handles: list[Handle]) -> None:
        self.hold(handles)
        before, claim.handles = claim.handles, handles
        self.let_go(before)

    def settle(self) -> None:
        """Free what only dead Python objects have used."""
        while self._dropped:
            claim = self._dropped.popleft()
            self._claims.pop(id(claim), None)
            handles, claim.handles = claim.handles, []
            self.let_go(handles)

    def conclude(self) -> None:
        """Fetch the sums that Python has not looked at yet, which are to outlast the session as numbers do."""
        for claim in list(self._claims.values()):
            with contextlib.suppress(Error):
                getattr(claim(), "value", None)

    def end(self, obstacle: str) -> None:
        """Free all, the latest first. It can be called again after a Ctrl-C."""
        self.obstacle = self.obstacle or obstacle
        self._claims.clear()
        while self._owned:
            handle, _ = self._owned.popitem()
            if handle.free is not None:
                handle.free(handle.pointer)
