"""Times SciPy's filters, or CuPy's, on the lines, images and volumes in a run of karyon-perf."""

import argparse
import importlib
import json
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy

FIELD = re.compile(
    r"conv2d/1x1x(?P<sides>[\dx]+),(?P<kind>k=1|separable)(,taps=(?P<taps>\d+))?,pad=[\dx]+,"
    r"(?P<scalar>float|double)(?P<fft>,fft,plan)?(?=/karyon)"
)
SCALARS = {"float": ("float32", 1e-4), "double": ("float64", 1e-12)}

Array = Any  # NumPy's or CuPy's


@dataclass
class Case:
    """A convolution with zeros around the field, and as many outputs. A separable filter has the
    same factor on each axis."""

    field: Array
    taps: Array
    separable: bool
    by_fft: bool


class Peer:
    def __init__(self, on_gpu: bool) -> None:
        self.name = "cupy" if on_gpu else "scipy"
        self.arrays = importlib.import_module("cupy" if on_gpu else "numpy")
        self.ndimage, self.signal, self.fft = (
            importlib.import_module(("cupyx.scipy." if on_gpu else "scipy.") + name)
            for name in ("ndimage", "signal", "fft")
        )
        self.wait = self.arrays.cuda.Device().synchronize if on_gpu else lambda: None

    def ways(self, case: Case) -> list[Callable[[], Array]]:
        x, w = case.field, case.taps
        if case.separable:
            return [lambda: reduce(lambda y, axis: self.along(y, w, axis), range(x.ndim), x)]
        if not case.by_fft:
            return [lambda: self.ndimage.convolve(x, w, mode="constant")]
        return [
            lambda: self.signal.fftconvolve(x, w, mode="same"),
            lambda: self.signal.oaconvolve(x, w, mode="same"),
            *([self.with_kept_spectrum(x, w)] if x.ndim > 1 and self.name == "cupy" else []),
        ]

    def along(self, x: Array, factor: Array, axis: int) -> Array:
        return self.ndimage.convolve1d(x, factor, axis, mode="constant")

    def with_kept_spectrum(self, x: Array, w: Array) -> Callable[[], Array]:
        sides = [self.fft.next_fast_len(side + len(w) - 1) for side in x.shape]
        spectrum = self.fft.rfftn(w, sides)
        first = (len(w) - 1) // 2
        middle = tuple(slice(first, first + side) for side in x.shape)
        return lambda: self.fft.irfftn(self.fft.rfftn(x, sides) * spectrum, sides)[middle]

    def median_microseconds(self, run: Callable[[], Array], repeats: int) -> float:
        times = []
        for _ in range(repeats):
            self.wait()
            start = time.perf_counter()
            run()
            self.wait()
            times.append(time.perf_counter() - start)
        return 1e6 * statistics.median(times)

    def draw(self, name: re.Match[str]) -> Case:
        sides = [int(side) for side in name["sides"].split("x")]
        separable = name["kind"] == "separable"
        taps = [int(name["taps"] or 3)] * (1 if separable else len(sides))
        random = self.arrays.random.default_rng(3)
        x, w = (2 * random.random(own, SCALARS[name["scalar"]][0]) - 1 for own in (sides, taps))
        return Case(x, w, separable, bool(name["fft"]))


def error_on_a_sample(case: Case, found: Array) -> float:
    """The largest error of 16 outputs down the diagonal, relative to the largest of them."""
    x, taps = case.field, len(case.taps)
    w = numpy.array(case.taps.tolist())
    w = numpy.flip(reduce(numpy.multiply.outer, [w] * x.ndim) if case.separable else w)
    firsts = numpy.linspace(0, min(x.shape) - taps, 16).astype(int)
    exact = [numpy.vdot(x[(slice(i, i + taps),) * x.ndim].tolist(), w) for i in firsts]
    errors = numpy.subtract([float(found[(i + taps // 2,) * x.ndim]) for i in firsts], exact)
    return float(abs(errors).max() / numpy.abs(exact).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the JSON of karyon-perf, which names the shapes")
    parser.add_argument("--gpu", action="store_true", help="take CuPy")
    parser.add_argument("--repeats", type=int, default=5, help="timed calls of each way")
    arguments = parser.parse_args()
    peer = Peer(arguments.gpu)
    entries = json.loads(arguments.run.read_text(encoding="utf-8"))["benchmarks"]
    names = {found[0]: found for entry in entries if (found := FIELD.match(entry["name"]))}
    benchmarks = []
    for row, name in names.items():
        case = peer.draw(name)
        ways = peer.ways(case)
        error = max(error_on_a_sample(case, run()) for run in ways)
        if not error < SCALARS[name["scalar"]][1]:
            raise SystemExit(f"{row}/{peer.name}: wrong result, off by {error}")
        median = min(peer.median_microseconds(run, arguments.repeats) for run in ways)
        benchmarks.append({"name": f"{row}/{peer.name}", "median_us": median, "error": error})
    print(json.dumps({"context": {}, "benchmarks": benchmarks}, indent=1))


if __name__ == "__main__":
    main()
