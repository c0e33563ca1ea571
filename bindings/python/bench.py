"""Time a conjugate gradient written in Python against the built-in one, and a CuPy array's way in and out."""

from __future__ import annotations

import argparse
import functools
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any, Literal

import lattask
from lattask import Field, Operator, dot, norm2

Precision = Literal["double", "single"]
TOLERANCE = 1e-14  # out of reach, so that every solve makes all its iterations


def conjugate_gradient(a: Operator, b: Field, iterations: int) -> Field:
    """Its one wait in each iteration is the test of the residual."""
    x, r, p = b.zeros_like(), b.copy(), b.copy()
    rr = norm2(r)
    goal = TOLERANCE**2 * rr.value
    for _ in range(iterations):
        ap = a @ p
        alpha = rr / dot(p, ap).real
        x += alpha * p
        r -= alpha * ap
        rr, before = norm2(r), rr
        if rr < goal:
            raise RuntimeError("the solve has ended early")
        p = r + rr / before * p
    return x.wait()


def conjugate_gradient_with_floats(a: Operator, b: Field, iterations: int) -> Field:
    """It waits for every sum."""
    x, r, p = b.zeros_like(), b.copy(), b.copy()
    rr = float(norm2(r))
    goal = TOLERANCE**2 * rr
    for _ in range(iterations):
        ap = a @ p
        alpha = rr / complex(dot(p, ap)).real
        x += alpha * p
        r -= alpha * ap
        rr, before = float(norm2(r)), rr
        if rr < goal:
            raise RuntimeError("the solve has ended early")
        p = r + rr / before * p
    return x.wait()


def built_in(a: Operator, b: Field, iterations: int, precision: Precision) -> None:
    try:
        lattask.solve(a, b, method="cg", precision=precision, tolerance=TOLERANCE, max_iterations=iterations)
    except lattask.NotConverged as failure:
        if failure.result.iterations == iterations:
            return
    raise RuntimeError("the solve has ended early")


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median, after a first run that tunes the kernels."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_solvers(links: lattask.Gauge, iterations: int) -> None:
    operators = {
        "HISQ": lattask.Staggered(links, "hisq").operator(0.001, "even"),
        "clover": lattask.Wilson(links, 0.15, csw=1.0).operator("even").normal,
    }
    precisions: tuple[Precision, ...] = ("double", "single")
    print(f"{'CG, ms per iteration':24}{'built-in':>10}{'Python':>10}{'ratio':>10}{'floats':>10}{'ratio':>10}")
    for name, a in operators.items():
        b = lattask.noise(*a.space)
        for precision in precisions:
            theirs = seconds(functools.partial(built_in, a, b, iterations, precision), 3) / iterations
            row = f"{f'{name}, {precision}':24}{1e3 * theirs:10.3f}"
            for solver in conjugate_gradient, conjugate_gradient_with_floats:
                ours = seconds(functools.partial(solver, a, b.astype(precision), iterations), 3) / iterations
                row += f"{1e3 * ours:10.3f}{ours / theirs:10.2f}"
            print(row)


def round_trip_rates(field: Field) -> list[float]:
    """GB/s, counting the array's bytes once on the way in and once on the way out."""
    cupy: Any = importlib.import_module("cupy")
    array = cupy.from_dlpack(field)
    out = cupy.empty_like(array)

    def through_new_objects() -> object:
        return cupy.from_dlpack(lattask.field(array, field.kind))

    def through_kept_objects() -> object:
        field.assign(array)
        return field.export(out)

    return [2e-9 * array.nbytes / seconds(trip, 100) for trip in (through_new_objects, through_kept_objects)]


def time_round_trips(links: lattask.Gauge) -> None:
    print(f"{'CuPy round trip, GB/s':24}{'new':>10}{'kept':>10}")
    spinor, vector = (lattask.noise(links.lattice, kind) for kind in ("spinor", "vector"))
    for field in links.copy(), spinor, vector:
        print(f"{field.kind:24}" + "".join(f"{rate:10.0f}" for rate in round_trip_rates(field)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lattice", default="32x32x32x32", help="the extents")
    parser.add_argument("--iterations", type=int, default=500, help="of each solve")
    arguments = parser.parse_args()
    with lattask.Runtime() as runtime:
        lattice = lattask.Lattice([int(extent) for extent in arguments.lattice.split("x")])
        links = lattask.Gauge(lattice).updated(6.0, 20)
        print(f"{lattice} on {runtime.info['gpu_name'] or 'CPUs'}")
        time_solvers(links, arguments.iterations)
        if runtime.info["gpus"] > 0:
            time_round_trips(links)


if __name__ == "__main__":
    main()
