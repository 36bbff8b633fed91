"""Times a memory polynomial and its fit in NumPy or CuPy, on the shapes of a karyon-perf run."""

import re
from collections.abc import Callable
from functools import partial

from perf_tests.common.array_peer import Array, ArrayPeer, parse_arguments, workloads_in

MODEL = re.compile(
    r"volterra/memory=24,order=5,lagging=1,leading=1,samples=(?P<samples>\d+)"
    r"(?P<float>,float)?,complex,(?P<use>plan|fit)(?=/karyon)"
)
TERMS = [
    term
    for m in range(24)
    for term in ((m, m, 0), *((m, m + c, power) for c in (-1, 0, 1) for power in range(1, 5)))
]
REACH = 26


class Peer(ArrayPeer):
    @property
    def block(self) -> int:
        """The regressors of a block then stay in a CPU's caches."""
        return 1 << (24 if self.on_gpu else 11)

    def columns(self, padded: Array, first: int, count: int) -> Callable[[int, int, int], Array]:
        """Each product of a sample and an envelope is made once, for all of its delays."""
        x = padded[first : first + count + 2 * REACH]
        powers = {1: abs(x)}
        for power in range(2, 5):
            powers[power] = powers[power - 1] * powers[1]
        signals = {(0, 0): x[1:-1]} | {
            (c, power): x[1:-1] * envelope[1 - c : len(x) - 1 - c]
            for c in (-1, 0, 1)
            for power, envelope in powers.items()
        }
        return lambda m, e, power: signals[e - m, power][REACH - 1 - m :][:count]

    def filter(self, x: Array, c: list[complex]) -> Array:
        padded, y = self.arrays.pad(x, REACH), self.arrays.zeros_like(x)
        for first in range(0, len(x), 16 * self.block):
            part = y[first : first + 16 * self.block]
            column = self.columns(padded, first, len(part))
            for coefficient, term in zip(c, TERMS, strict=True):
                part += coefficient * column(*term)
        return y

    def fit(self, x: Array, y: Array) -> Array:
        padded, gram, side = self.arrays.pad(x, REACH), 0, 0
        for first in range(REACH, len(x) - REACH, self.block):
            count = min(self.block, len(x) - REACH - first)
            column = self.columns(padded, first, count)
            regressors = self.arrays.stack([column(*term) for term in TERMS])
            adjoint = regressors.conj()
            gram += adjoint @ regressors.T
            side += adjoint @ y[first : first + count]
        return self.arrays.linalg.solve(gram, side)

    def noise(self, count: int, dtype: str) -> Array:
        parts = 2 * self.arrays.random.default_rng(count).random((2, count)) - 1
        return (parts[0] + 1j * parts[1]).astype(dtype)


def output_error(x: Array, c: list[complex], y: Array) -> float:
    """That of 16 outputs, relative to the largest of them."""
    head = x[:1000].tolist()
    exact = {
        t: sum(
            k * head[t - m] * abs(head[t - e]) ** p for k, (m, e, p) in zip(c, TERMS, strict=True)
        )
        for t in range(500, 516)
    }
    return float(
        max(abs(complex(y[t]) - own) for t, own in exact.items()) / max(map(abs, exact.values()))
    )


def main() -> None:
    arguments = parse_arguments(__doc__, repeats=3)
    peer = Peer(arguments.gpu, arguments.repeats)
    for name in workloads_in(arguments.run, MODEL):
        dtype = "complex64" if name["float"] else "complex128"
        x, c = peer.noise(int(name["samples"]), dtype), peer.noise(len(TERMS), dtype).tolist()
        y = peer.filter(x, c)
        is_fit = name["use"] == "fit"
        run = partial(peer.fit, x, y) if is_fit else partial(peer.filter, x, c)
        error = output_error(x, run().tolist() if is_fit else c, y)
        tolerance = 1e-4 if name["float"] else 1e-9
        peer.measure(f"{name[0]}/{peer.arrays.__name__}", [run], error, tolerance)
    peer.print_json()


if __name__ == "__main__":
    main()
