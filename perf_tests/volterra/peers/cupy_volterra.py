"""Times CuPy's Volterra filters, and the matrix-product form, on karyon-perf's shapes."""

import argparse
from collections.abc import Callable
from functools import partial

import cupy
import numpy
from cupyx.signal import convolve1d2o, convolve1d3o

from perf_tests.common.array_peer import ArrayPeer

Filter = Callable[[cupy.ndarray, cupy.ndarray], cupy.ndarray]

# (order, d, samples)
SHAPES = [
    *((3, d, 500) for d in (10, 50)),
    *((3, d, 2**20) for d in (10, 20, 32, 50)),
    (2, 64, 2**20),
]


def by_cupyx(x: cupy.ndarray, kernel: cupy.ndarray) -> cupy.ndarray:
    return (convolve1d3o if kernel.ndim == 3 else convolve1d2o)(x, kernel, mode="valid")


def by_products(x: cupy.ndarray, kernel: cupy.ndarray) -> cupy.ndarray:
    """The windows times the kernel as one matrix, then contracted with each window in turn."""
    d = len(kernel)
    shape = (len(x) - d + 1, d)
    windows = cupy.lib.stride_tricks.as_strided(x, shape, x.strides * 2)[:, ::-1].copy()
    sums = windows @ kernel.reshape(d, -1)
    for _ in range(kernel.ndim - 1):
        sums = windows[:, None, :] @ sums.reshape(len(windows), d, -1)
    return sums.ravel()


def error_on_a_sample(run: Filter, x: cupy.ndarray, kernel: cupy.ndarray) -> float:
    """The largest error of 64 evenly spread outputs, relative to the largest of them."""
    found = run(x, kernel).get()
    places = numpy.linspace(0, len(found) - 1, 64).astype(int)
    windows = x.get()[places[:, None] + numpy.arange(len(kernel))[::-1]].astype(float)
    sums = "ijl,ni,nj,nl->n" if kernel.ndim == 3 else "ij,ni,nj->n"
    exact = numpy.einsum(sums, kernel.get(), *[windows] * kernel.ndim, optimize=True)
    return float(abs(found[places] - exact).max() / abs(exact).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9, help="timed calls for each shape")
    parser.add_argument("--json", action="store_true", help="print Google Benchmark's format")
    arguments = parser.parse_args()
    timer = ArrayPeer(on_gpu=True, repeats=arguments.repeats)
    random = numpy.random.default_rng(3)
    for dtype, scalar, tolerance in (("float64", "", 1e-12), ("float32", ",float", 1e-4)):
        for order, d, samples in SHAPES:
            x = cupy.asarray(random.uniform(-1, 1, samples), dtype)
            kernel = cupy.asarray(random.uniform(-1, 1, (d,) * order), dtype)
            row = f"volterra/d={d},samples={samples}{scalar}{'' if order == 3 else ',order=2'}"
            for peer, run in (("cupy", by_cupyx), ("products", by_products)):
                error = error_on_a_sample(run, x, kernel)
                timer.measure(f"{row}/{peer}", [partial(run, x, kernel)], error, tolerance)
    if arguments.json:
        return timer.print_json()
    for benchmark in timer.benchmarks:
        print("{name} median_us={median_us:.1f} error={error:.1e}".format(**benchmark))


if __name__ == "__main__":
    main()
