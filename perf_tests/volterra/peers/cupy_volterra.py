"""Times CuPy's Volterra filters, and the matrix-product form, on karyon-perf's shapes."""

import argparse
import json
import statistics
import time
from collections.abc import Callable

import cupy
import numpy
from cupyx.signal import convolve1d2o, convolve1d3o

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


def median_microseconds(run: Filter, x: cupy.ndarray, kernel: cupy.ndarray, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        run(x, kernel)
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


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
    benchmarks = []
    random = numpy.random.default_rng(3)
    for dtype, scalar, tolerance in (("float64", "", 1e-12), ("float32", ",float", 1e-4)):
        for order, d, samples in SHAPES:
            x = cupy.asarray(random.uniform(-1, 1, samples), dtype)
            kernel = cupy.asarray(random.uniform(-1, 1, (d,) * order), dtype)
            row = f"volterra/d={d},samples={samples}{scalar}{'' if order == 3 else ',order=2'}"
            for peer, run in (("cupy", by_cupyx), ("products", by_products)):
                error = error_on_a_sample(run, x, kernel)
                if not error < tolerance:
                    raise SystemExit(f"{row}/{peer}: wrong result, off by {error}")
                median = median_microseconds(run, x, kernel, arguments.repeats)
                benchmarks.append({"name": f"{row}/{peer}", "median_us": median, "error": error})
                if not arguments.json:
                    print(f"{row}/{peer} median_us={median:.1f} error={error:.1e}")
    if arguments.json:
        print(json.dumps({"context": {}, "benchmarks": benchmarks}, indent=1))


if __name__ == "__main__":
    main()
