"""The base of all objects that hold something of the library's."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..errors import ArgumentError
from . import calls
from .native import Native, check, ffi
from .progress import Activity
from .session import Handle, Session

if TYPE_CHECKING:
    from typing_extensions import Self

    from ..runtime import Lattice


def call(lattice: Lattice, function: Native, *arguments: object, activity: Activity = "") -> None:
    """Call the library with resources in place of their pointers, and raise its failure."""
    calls.watched(lattice._session, lambda *natives: check(function(*natives)), arguments, activity)


class Resource(calls.Operand):
    """Its native memory goes when it is deleted or closed, or when its `with` block or its runtime ends."""

    _lattice: Lattice

    def _begin(self, lattice: Lattice) -> None:
        self._lattice, self._session = lattice, lattice._session
        self._claim = self._session.claim_for(self)

    @classmethod
    def _blank(cls, lattice: Lattice) -> Self:
        """One that is closed until it is given a handle."""
        blank = cls.__new__(cls)
        blank._begin(lattice)
        return blank

    @classmethod
    def _borrow(cls, lattice: Lattice, pointer: Native) -> Self:
        """Read one that C code owns, and that lasts as long as the session."""
        made = cls._blank(lattice)
        made._take(Handle(pointer, None, ()))
        return made

    def _take(self, handle: Handle) -> None:
        self._session.change(self._claim, [handle])

    def _create(
        self,
        function: Native,
        *arguments: object,
        free: Callable[[Native], None],
        needs: Iterable[Resource | None] = (),
        activity: Activity = "",
    ) -> None:
        """Own what the function leaves in its last argument. What that `needs` outlives it, with its callbacks."""
        self._needs = [need for need in needs if need is not None]
        place = ffi.new("void **")

        def work() -> None:
            needed = [need._handle_in(self._session) for need in self._needs]
            try:
                call(self._lattice, function, *arguments, ffi.cast("void *", place))
            finally:  # a Ctrl-C may come as the call returns
                if place[0] != ffi.NULL:
                    self._take(self._session.own(place[0], free, needed))

        calls.run(self._session, work, self._needs, activity)

    def _handle_in(self, session: Session) -> Handle:
        """For whoever holds that session's lock."""
        self._check(session)
        return self._claim.handles[0]

    def _check(self, session: Session) -> None:
        self._session.check()
        if session is not self._session:
            raise ArgumentError("the operands belong to different runtimes")
        if not self._claim.handles or self._claim() is None:
            raise ArgumentError(f"the {type(self).__name__} has been closed")

    @property
    def _pointer(self) -> Native:
        return self._handle_in(self._session).pointer

    @property
    def lattice(self) -> Lattice:
        return self._lattice

    @property
    def closed(self) -> bool:
        return bool(self._session.obstacle) or not self._claim.handles or self._claim() is None

    def close(self) -> None:
        """Give it up now. Whatever was made from it stays usable."""
        if self._session.obstacle:
            return
        with self._session.lock:
            if not self.closed:
                self._session.check()
                self._session.change(self._claim, [])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a lattask.{type(self).__name__} cannot be copied or pickled")

    def _summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{'closed ' * self.closed}lattask.{type(self).__name__}: {self._summary()} on {self._lattice}>"
