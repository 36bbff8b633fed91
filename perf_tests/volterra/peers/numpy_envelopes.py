"""Times a memory polynomial and its fit in NumPy or CuPy, on the shapes of a karyon-perf run."""

import argparse
import importlib
import json
import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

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

Array = Any  # NumPy's or CuPy's


class Peer:
    def __init__(self, on_gpu: bool) -> None:
        self.name = "cupy" if on_gpu else "numpy"
        self.arrays = importlib.import_module(self.name)
        self.wait = self.arrays.cuda.Device().synchronize if on_gpu else lambda: None
        # The regressors of a block then stay in a CPU's caches.
        self.block = 1 << (24 if on_gpu else 11)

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

    def median_microseconds(self, run: Callable[[], Array], repeats: int) -> float:
        times = []
        for _ in range(repeats):
            self.wait()
            start = time.perf_counter()
            run()
            self.wait()
            times.append(time.perf_counter() - start)
        return 1e6 * statistics.median(times)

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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the JSON of karyon-perf, which names the shapes")
    parser.add_argument("--gpu", action="store_true", help="take CuPy")
    parser.add_argument("--repeats", type=int, default=3, help="timed calls for each shape")
    arguments = parser.parse_args()
    peer = Peer(arguments.gpu)
    entries = json.loads(arguments.run.read_text(encoding="utf-8"))["benchmarks"]
    names = {found[0]: found for entry in entries if (found := MODEL.match(entry["name"]))}
    benchmarks = []
    for row, name in names.items():
        dtype = "complex64" if name["float"] else "complex128"
        x, c = peer.noise(int(name["samples"]), dtype), peer.noise(len(TERMS), dtype).tolist()
        y = peer.filter(x, c)
        is_fit = name["use"] == "fit"
        run = partial(peer.fit, x, y) if is_fit else partial(peer.filter, x, c)
        error = output_error(x, run().tolist() if is_fit else c, y)
        if not error < (1e-4 if name["float"] else 1e-9):
            raise SystemExit(f"{row}/{peer.name}: wrong result, off by {error}")
        median = peer.median_microseconds(run, arguments.repeats)
        benchmarks.append({"name": f"{row}/{peer.name}", "median_us": median, "error": error})
    print(json.dumps({"context": {}, "benchmarks": benchmarks}, indent=1))


if __name__ == "__main__":
    main()
