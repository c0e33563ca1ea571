"""Subspaces: any number of vectors, and dense linear algebra on them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

from ._core.native import choice, described, ffi, lib, require, whole
from ._core.resource import Resource, call
from ._fields.arrays import Kind, Parity, Precision
from ._fields.linear import native_space
from .errors import ArgumentError
from .fields import Field, Space
from .runtime import Lattice


class Subspace(Resource):
    """So many vectors in double or single precision, all zero. They may exceed a GPU's memory.

    `v[i]` is a copy of one vector, and `v[i:j]` of several as a batch. Assigning to either sets them.
    """

    _is_read_only = False

    def __init__(
        self,
        lattice: Lattice,
        kind: Kind = "vector",
        parity: Parity = "both",
        *,
        count: int,
        precision: Precision = "double",
    ) -> None:
        self._begin(require("lattice", lattice, Lattice))
        arguments = choice("precision", precision, "lattask_precision"), whole("count", count)
        with self._session.lock:
            space = native_space(lattice, kind, parity)
            self._create(lib.lattask_subspace_create, space, *arguments, free=lib.lattask_subspace_free)
            self._describe()

    def _describe(self) -> None:
        info = described(lib.lattask_field_describe(lib.lattask_subspace_panel(self._pointer, 0))[0])
        self._space = Space(self._lattice, info["kind"], info["parity"])
        self._precision: Precision = info["precision"]
        self._count: int = lib.lattask_subspace_count(self._pointer)

    @property
    def space(self) -> Space:
        return self._space

    @property
    def precision(self) -> Precision:
        return self._precision

    def __len__(self) -> int:
        return self._count

    def _span(self, index: int | slice) -> range:
        if not isinstance(index, slice):
            first = range(self._count)[index]
            return range(first, first + 1)
        span = range(self._count)[index]
        if span.step != 1:
            raise ArgumentError("a slice of a subspace cannot have a step")
        return span

    def _require_writable(self) -> None:
        if self._is_read_only:
            raise ArgumentError("eigenvectors cannot be changed")

    def __getitem__(self, index: int | slice) -> Field:
        span = self._span(index)
        vectors = Field(*self._space, precision=self._precision, batch=len(span))
        call(self._lattice, lib.lattask_subspace_get, self, span.start, vectors)
        return vectors

    def __setitem__(self, index: int | slice, vectors: Field) -> None:
        self._require_writable()
        span = self._span(index)
        if require("vectors", vectors, Field).batch != len(span):
            raise ArgumentError(f"a batch of {vectors.batch} cannot replace {len(span)} vectors")
        call(self._lattice, lib.lattask_subspace_set, self, span.start, vectors)

    def __iter__(self) -> Iterator[Field]:
        return (self[index] for index in range(self._count))

    def _matrix(self, matrix: ArrayLike) -> NDArray[Any]:
        array = numpy.array(matrix, complex, order="C")
        if array.ndim not in (1, 2) or len(array) != self._count:
            raise ArgumentError(
                f"the matrix has the shape {array.shape}, but needs a row for each of {len(self)} vectors"
            )
        return array.reshape(self._count, -1)

    def dots(self, other: Subspace | Field) -> NDArray[numpy.complex128]:
        """The matrix of (v_i, w_j), for the vectors of another subspace or the members of a field."""
        with self._session.lock:
            if isinstance(other, Subspace):
                function, columns = lib.lattask_subspace_gram, len(other)
            else:
                function, columns = lib.lattask_subspace_dots, require("other", other, Field).batch
                other = other if other.precision == self._precision else other.astype(self._precision)
            matrix = numpy.empty((self._count, columns), complex)
            call(self._lattice, function, self, other, ffi.from_buffer("double[]", matrix), activity="dot products")
            return matrix

    def combine(self, matrix: ArrayLike) -> Field:
        """The field whose member j is the sum of v_i matrix[i, j]. So `v.combine(v.dots(x))` projects x."""
        with self._session.lock:
            array = self._matrix(matrix)
            made = Field(*self._space, precision=self._precision, batch=array.shape[1])
            call(self._lattice, lib.lattask_subspace_combine, self, ffi.from_buffer("double[]", array), made)
            return made

    def rotate(self, matrix: ArrayLike) -> None:
        """In place, make v_j the sum of v_i matrix[i, j], for each column. If that is cut short, it is closed."""
        self._require_writable()
        with self._session.lock:
            array = self._matrix(matrix)
            values = ffi.from_buffer("double[]", array)
            try:
                call(self._lattice, lib.lattask_subspace_rotate, self, values, array.shape[1], activity="rotating")
                self._describe()
            except BaseException as failure:
                if not isinstance(failure, ArgumentError):
                    self.close()
                raise

    def _summary(self) -> str:
        return f"{self._count} of kind {self._space.kind}, {self._precision} precision, parity {self._space.parity}"
