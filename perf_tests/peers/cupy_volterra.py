"""Times CuPy's third-order Volterra filter on the shapes of karyon-perf's volterra rows."""

import argparse
import statistics
import time

import cupy
import numpy
from cupyx.signal import convolve1d3o

SHAPES = [(d, 500) for d in (10, 20, 30, 40, 50)] + [(d, 2**20) for d in (10, 20, 30, 32, 40, 50)]


def median_microseconds(x: cupy.ndarray, kernel: cupy.ndarray, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        convolve1d3o(x, kernel, mode="valid")
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def error_on_a_sample(x: cupy.ndarray, kernel: cupy.ndarray) -> float:
    """The largest error of 64 evenly spread outputs, relative to the largest of them."""
    found = convolve1d3o(x, kernel, mode="valid").get()
    places = numpy.linspace(0, len(found) - 1, 64).astype(int)
    windows = x.get()[places[:, None] + numpy.arange(len(kernel))[::-1]]
    exact = numpy.einsum("ijl,ni,nj,nl->n", kernel.get(), windows, windows, windows, optimize=True)
    return float(abs(found[places] - exact).max() / abs(exact).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9, help="timed calls for each shape")
    repeats = parser.parse_args().repeats
    random = numpy.random.default_rng(3)
    for d, samples in SHAPES:
        x = cupy.asarray(random.uniform(-1, 1, samples))
        kernel = cupy.asarray(random.uniform(-1, 1, (d, d, d)))
        name = f"volterra/d={d},samples={samples}/cupy"
        error = error_on_a_sample(x, kernel)
        if not error < 1e-12:
            raise SystemExit(f"{name}: wrong result, off by {error}")
        print(f"{name} median_us={median_microseconds(x, kernel, repeats):.1f} error={error:.1e}")


if __name__ == "__main__":
    main()
