"""Times SciPy's filters, or CuPy's, on the lines, images and volumes in a run of karyon-perf."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy

from perf_tests.common.array_peer import Array, ArrayPeer, parse_arguments, workloads_in

FIELD = re.compile(
    r"conv2d/1x1x(?P<sides>[\dx]+),(?P<kind>k=1|separable)(,taps=(?P<taps>\d+))?,pad=[\dx]+,"
    r"(?P<scalar>float|double)(?P<fft>,fft,plan)?(?=/karyon)"
)
SCALARS = {"float": ("float32", 1e-4), "double": ("float64", 1e-12)}


@dataclass
class Case:
    """A convolution with zeros around the field, and as many outputs. A separable filter has the
    same factor on each axis."""

    field: Array
    taps: Array
    separable: bool
    by_fft: bool


class Peer(ArrayPeer):
    def __init__(self, on_gpu: bool, repeats: int) -> None:
        super().__init__(on_gpu, repeats)
        self.name = "cupy" if on_gpu else "scipy"
        self.ndimage, self.signal, self.fft = (
            importlib.import_module(("cupyx.scipy." if on_gpu else "scipy.") + name)
            for name in ("ndimage", "signal", "fft")
        )

    def ways(self, case: Case) -> list[Callable[[], Array]]:
        x, w = case.field, case.taps
        if case.separable:
            return [lambda: reduce(lambda y, axis: self.along(y, w, axis), range(x.ndim), x)]
        if not case.by_fft:
            return [lambda: self.ndimage.convolve(x, w, mode="constant")]
        return [
            lambda: self.signal.fftconvolve(x, w, mode="same"),
            lambda: self.signal.oaconvolve(x, w, mode="same"),
            *([self.with_kept_spectrum(x, w)] if x.ndim > 1 and self.on_gpu else []),
        ]

    def along(self, x: Array, factor: Array, axis: int) -> Array:
        return self.ndimage.convolve1d(x, factor, axis, mode="constant")

    def with_kept_spectrum(self, x: Array, w: Array) -> Callable[[], Array]:
        sides = [self.fft.next_fast_len(side + len(w) - 1) for side in x.shape]
        spectrum = self.fft.rfftn(w, sides)
        first = (len(w) - 1) // 2
        middle = tuple(slice(first, first + side) for side in x.shape)
        return lambda: self.fft.irfftn(self.fft.rfftn(x, sides) * spectrum, sides)[middle]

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
    arguments = parse_arguments(__doc__, repeats=5)
    peer = Peer(arguments.gpu, arguments.repeats)
    for name in workloads_in(arguments.run, FIELD):
        case = peer.draw(name)
        ways = peer.ways(case)
        error = max(error_on_a_sample(case, run()) for run in ways)
        peer.measure(f"{name[0]}/{peer.name}", ways, error, SCALARS[name["scalar"]][1])
    peer.print_json()


if __name__ == "__main__":
    main()
