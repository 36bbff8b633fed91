"""Which figures each table of the docs holds."""

import copy

from layout import figure, machine, markdown, table
from runs import Run

PRIME = "modulus=576460752300015617"

PRIME_50 = "modulus=1125899903827969"
LONG_NTTS = (1024, 4096, 16384, 65536)
BASIS = "N=65536,automatic,uint64,basis=24x50bits,full_range"

GATE = "rotation,N=1024,steps=630,parts=2,digits=3x7"
INTEGER = "rotation,N=2048,steps=918,parts=2,digits=1x23,uint64"
ROTATIONS = {
    "gate, 32 bits, exact": f"{GATE},uint32",
    "gate, 64 bits, inexact": f"{GATE},uint64,inexact_fft",
    "integer, inexact": f"{INTEGER},inexact_fft",
    "integer, exact": INTEGER,
}


def beside(peer: str, title: str) -> dict[str, str]:
    return {"Karyon": "", title: f":{peer}", "speed-up": f":{peer}/karyon", "limit": ":limit"}


def histograms(run: Run) -> dict[str, str]:
    shapes = {"normal": "", "sorted": "sorted", "all equal": "equal"}
    cases = {
        "range found by reduction": "bins=1024,fitted",
        "explicit edges, at random": "bins=1024,edges",
        "2^26 samples, evenly over 2^20 such bins": "bins=1048576,uniform,edges",
        "the same through a filler": "bins=1048576,uniform,edges,filler",
        "102400 samples": "bins=1024,samples=102400",
        "double": "bins=1024,double",
        "uint8, 256 bins": "bins=256,uint8",
        "three axes of 32": "bins=32x32x32,cube",
        "a field's interior, with a mask": "bins=1024,accumulated,lines=524288,masked,padded",
        "32 weights for each of 2^23 samples, 100 bins": "bins=100,many,weights=32",
        "`fill_with`": "bins=1024,loop",
        "`fill_with`, with weights": "bins=1024,weights,loop",
        "counts through a filler": "bins=1024,filler",
    }
    sums = {
        **{f"{bins} bins": f"bins={bins}" for bins in (16, 1024, 4096, 8192, 2**20)},
        "1024 bins, all equal": "bins=1024,equal",
        "64 x 64": "bins=64x64,plane",
        "256 x 256": "bins=256x256,plane",
    }
    return {
        "histogram-bins": table(
            run,
            "histogram",
            "bins",
            {str(bins): f"bins={bins}" for bins in (256, 1024, 65536, 2**20)},
            {title: f"{word} / {word}:cub" for title, word in shapes.items()} | {"limit": ":limit"},
        ),
        "histogram-cases": table(run, "histogram", "case", cases, beside("cub", "CUB")),
        "histogram-sums": table(
            run,
            "histogram",
            "case",
            sums,
            {word: word for word in ("weights", "exact", "profile")} | {"limit": "weights:limit"},
        ),
    }


def orders(*sizes: int) -> dict[str, str]:
    return {str(n): f"n={n}" for n in sizes}


def cholesky(run: Run) -> dict[str, str]:
    inverses = orders(2, 5, 10, 16, 32, 64, 128) | {"10, batch 4096": "n=10,batch=4096"}
    columns = {
        "double": "aos / soa",
        "copy": "aos:copy",
        "cuBLAS": "aos:cublas",
        "float": "aos,float / soa,float",
        "its cuBLAS": "aos,float:cublas",
    }
    calls = {
        "factor, AOS": "aos,factor",
        "cuSOLVER": "aos,factor:cusolver_lower|cusolver_upper",
        "cuSolverDx": "aos,factor:cusolverdx",
        "LU inverse": "aos:kokkos_kernels / soa:kokkos_kernels",
    }
    large = orders(33, 49, 64, 65, 96, 97, 113, 128, 129, 145, 192, 256, 512) | {
        f"one of {n}": f"n={n},batch=1" for n in (1000, 4096)
    }
    blocked = {
        "factor": "aos,factor",
        "cuSOLVER": "aos,factor:cusolver_lower|cusolver_upper",
        "cuSolverDx": "aos,factor:cusolverdx",
        "limit": "aos,factor:limit",
        "inverse": "aos,apart",
        "its limit": "aos,apart:limit",
    }
    others = {
        **{f"packed inverse, n = {n}": f"n={n},aos,apart,packed" for n in (3, 5, 10)},
        "ragged factor, sizes spread from 1 to 128": "n=128,aos,factor,ragged",
        "ragged inverse": "n=128,aos,apart,ragged",
        **{f"solve, n = {n} with as many columns": f"n={n},aos,solve={n}" for n in (16, 32)},
        "whiten, n = 32": "n=32,aos,whiten=1",
        "multiply, n = 32": "n=32,aos,multiply=1",
        **{f"update, n = {n}": f"n={n},aos,update" for n in (5, 32, 256)},
    }
    return {
        "cholesky-large": table(run, "cholesky", "n", large, blocked),
        "cholesky-others": table(
            run, "cholesky", "case", others, {"Karyon": "", "limit": ":limit"}
        ),
        "cholesky-inverse": table(run, "cholesky", "n", inverses, columns),
        "cholesky-calls": table(run, "cholesky", "n", orders(2, 5, 10, 16, 32), calls),
    }


GENERAL_MODEL = "memory=24,order=5,lagging=1,leading=1"


def volterra(run: Run) -> dict[str, str]:
    shapes = {
        **{f"d = {d}, 500 samples": f"d={d},samples=500" for d in (10, 50)},
        **{f"d = {d}, 2^20 samples": f"d={d},samples={2**20}" for d in (10, 20, 32, 50)},
        "order 2, d = 64, 2^20 samples": "d=64,order=2",
    }
    columns = {
        "Karyon": " / plan",
        "CuPy": ":cupy",
        "products": ":products",
        "limit": ":limit",
        "float": "float",
        "its CuPy": "float:cupy",
    }
    others = {
        "baseband, d = 5, 2^20 complex doubles": "d=5,complex,baseband,plan",
        "d = 4, floats, 8192 interleaved channels": "d=4,float,channels=8192,interleaved,plan",
        "312 terms, 2^24 complex floats": f"{GENERAL_MODEL},float,complex,plan",
        "their fit to 2^20 complex doubles": f"{GENERAL_MODEL},complex,fit",
    }
    return {
        "volterra": table(run, "volterra", "case", shapes, columns),
        "volterra-models": table(
            run, "volterra", "case", others, {"Karyon": "", "CuPy": ":cupy", "limit": ":limit"}
        ),
    }


def layers(*names: str) -> dict[str, str]:
    return {name.replace(",", ", ").replace("_", " "): name for name in names}


def both_reals(peer: str, title: str) -> dict[str, str]:
    return {
        "float": "float",
        title: f"float:{peer}",
        "limit": "float:limit",
        "double": "double",
        f"its {title}": f"double:{peer}",
        "its limit": "double:limit",
    }


def conv2d(run: Run) -> dict[str, str]:
    rows = layers(
        "3x16x130x130,k=4",
        "256x16x130x130,k=4",
        "256x16x130x130,k=4,channels_last",
        "256x16x130x130,k=4,adjoint",
        "256x16x130x130,k=4,filter_gradient",
        "1x1x8192x8192,k=1,pad=1",
        "16x1x2048x2048,k=1,taps=15,pad=7",
        "64x128x56x56,k=128,pad=1,groups=128",
        "64x128x56x56,k=128,pad=1,groups=128,channels_last",
        "64x3x224x224,k=64,taps=7,stride=2,pad=3",
        "64x64x56x56,k=64,pad=1",
        "64x64x56x56,k=64,pad=1,channels_last",
        "64x256x14x14,k=256,pad=1",
        "64x256x56x56,k=64,taps=1",
        "1x512x7x7,k=512,pad=1",
    )
    fields = {
        "2^26 by 33": "1x1x67108864,k=1,taps=33,pad=16",
        "8192^2 by 5^2, dilation 4": "1x1x8192x8192,k=1,taps=5,pad=8,dilation=4",
        "512^3 by 3^3": "1x1x512x512x512,k=1,pad=1",
        "512^3 by 5^3": "1x1x512x512x512,k=1,taps=5,pad=2",
        "512^3 by 7^3": "1x1x512x512x512,k=1,taps=7,pad=3",
        "8192^2, separable, 25 taps": "1x1x8192x8192,separable,taps=25,pad=12",
        "512^3, separable, 17 taps": "1x1x512x512x512,separable,taps=17,pad=8",
        "2^24 by 4096, `fft`": "1x1x16777216,k=1,taps=4096,pad=2047x2048,fft,plan",
        "4096^2 by 63^2, `fft`": "1x1x4096x4096,k=1,taps=63,pad=31,fft,plan",
        "4096^2 by 127^2, `fft`": "1x1x4096x4096,k=1,taps=127,pad=63,fft,plan",
    }
    return {
        "conv2d": table(run, "conv2d", "input and filters", rows, both_reals("cudnn", "cuDNN")),
        "fields": table(run, "conv2d", "field and filter", fields, both_reals("cupy", "CuPy")),
    }


def in_unit(run: Run, microseconds: float) -> Run:
    scaled = copy.copy(run)
    scaled.unit = microseconds
    return scaled


def rotations(run: Run) -> str:
    lines = []
    for label, words in ROTATIONS.items():
        cells = [
            figure(in_unit(run, batch), "polynomial", f"{words},batch={batch}", part)
            for batch, parts in ((4096, ("", ":tfhe-rs", ":limit")), (1, ("", ":tfhe-rs")))
            for part in parts
        ]
        if not any(cells):
            raise LookupError(f"the run has no polynomial/{words}")
        lines.append([label, *cells])
    return markdown(["set", "each of 4096", "tfhe-rs", "limit", "one", "its tfhe-rs"], lines)


def polynomials(run: Run) -> dict[str, str]:
    usual = "N=1024,automatic"
    products = {
        "int32, small b": f"{usual},plan",
        "the same by `inexact_fft`": "N=1024,inexact_fft,plan",
        "the same in `LayoutLeft`": f"{usual},plan,layout_left",
        "int32, full-range b": f"{usual},full_range,plan",
        "64 products": f"{usual},batch=64,plan",
        "64 products by `ntt`, one-shot": "N=1024,ntt,batch=64",
        "uint64 modulo a 59-bit prime, one-shot": f"{usual},uint64,{PRIME},full_range",
        "2^10 products of N = 16384, int32, small b": "N=16384,automatic,plan",
        "one of N = 65536 under 24 primes of 50 bits": f"{BASIS},plan",
        "the same, one-shot": BASIS,
    }
    kinds = {"FFT": "complex", "NTT, Goldilocks": "goldilocks", "NTT, 59-bit prime": "prime59"}
    transforms = {title: f"{kind}_forward" for title, kind in kinds.items()}
    return {
        "products": table(run, "polynomial", "case", products, beside("cufft", "cuFFT")),
        "transforms": table(
            run,
            "polynomial",
            "N",
            {str(n): f"N={n}" for n in (1024, 16384)},
            transforms | {"copy": "complex_forward:copy", "cuFFT": "complex_forward:cufft"},
        ),
        "rotations": rotations(run),
        "long-ntts": table(
            run,
            "polynomial",
            "N",
            {str(n): f"N={n}" for n in LONG_NTTS},
            {
                "forward": "prime50_forward",
                "bit-reversed": "prime50_forward,bit_reversed",
                "its limit": "prime50_forward:limit",
                "product": f"automatic,uint64,{PRIME_50},full_range,plan",
                "and its limit": f"automatic,uint64,{PRIME_50},full_range,plan:limit",
            },
        ),
    }


def on_one_core(run: Run) -> dict[str, str]:
    samples = {
        "2^24 floats, 1024 bins": "bins=1024,samples=16777216",
        "2^26 floats, 300000 bins": "bins=300000",
        "2^20 bins": "bins=1048576",
        "1024 bins of a `LogAxis`": "bins=1024,log",
        "1024 bins with edges at random": "bins=1024,edges",
        "weights, one at a time by `fill_with`": "bins=1024,weights,loop",
        "the same through a filler": "bins=1024,weights,filler",
    }
    inverses = {
        "double": "aos / soa",
        "copy": "aos:copy",
        "Eigen": "aos:eigen",
        "LU inverse": "aos:kokkos_kernels / soa:kokkos_kernels",
        "float": "aos,float / soa,float",
        "its Eigen": "aos,float:eigen",
    }
    filters = {str(d): f"d={d},samples={8191 + d}" for d in (12, 40)}
    images = layers(
        "16x1x1024x1024,k=1,taps=5,pad=2,float",
        "64x16x130x130,k=4,float",
        "16x64x56x56,k=64,pad=1,float",
        "16x256x14x14,k=256,pad=1,float",
    )
    fields = {
        "4096^2, separable, 25 taps": "1x1x4096x4096,separable,taps=25,pad=12,float",
        "323^3, separable, 17 taps": "1x1x323x323x323,separable,taps=17,pad=8,float",
        "2^22 by 4096, `fft`": "1x1x4194304,k=1,taps=4096,pad=2047x2048,float,fft,plan",
        "2048^2 by 63^2, `fft`": "1x1x2048x2048,k=1,taps=63,pad=31,float,fft,plan",
        "2048^2 by 127^2, `fft`": "1x1x2048x2048,k=1,taps=127,pad=63,float,fft,plan",
    }
    products = {
        "1024 exact int32 products, small b; FFTW": "batch=1024",
        "4096 products modulo 12289; NTL": "uint64,modulus=12289,full_range",
        "4096 products modulo a 59-bit prime; NTL": f"uint64,{PRIME},full_range",
    }
    return {
        "cpu-histogram": table(run, "histogram", "samples", samples, beside("boost", "Boost")),
        "cpu-cholesky": table(run, "cholesky", "n", orders(5, 6, 10, 16, 32), inverses),
        "cpu-cholesky-apart": table(
            run,
            "cholesky",
            "n",
            orders(5, 6, 10, 32),
            {
                "inverse": "aos,apart",
                "Eigen": "aos,apart:eigen",
                "factor": "aos,factor",
                "MKL": "aos,factor:mkl",
            },
        ),
        "cpu-cholesky-one": table(
            run,
            "cholesky",
            "n",
            {str(n): f"n={n},aos,batch=1" for n in (100, 500, 2000)},
            {
                "factor": "factor",
                "OpenBLAS": "factor:openblas_lower|openblas_upper",
                "inverse": "apart",
                "its OpenBLAS": "apart:openblas_lower|openblas_upper",
            },
        ),
        "cpu-volterra": table(
            run,
            "volterra",
            "d",
            filters,
            {"double": "", "Eigen": ":eigen", "the triple loop": ":loops", "float": "float"},
        ),
        "cpu-volterra-models": table(
            run,
            "volterra",
            "case",
            {
                "312 terms, 2^22 complex floats": f"{GENERAL_MODEL},float,complex,plan",
                "their fit to 2^18 complex doubles": f"{GENERAL_MODEL},complex,fit",
                **{
                    f"16 x 16, {lag} apart, 2^20 doubles": f"d=16,order=2,delay=0x{lag}x0,plan"
                    for lag in (16, 2100)
                },
            },
            beside("numpy", "NumPy"),
        ),
        "cpu-conv2d": table(run, "conv2d", "input and filters", images, beside("onednn", "oneDNN")),
        "cpu-fields": table(run, "conv2d", "field and filter", fields, beside("scipy", "SciPy")),
        "cpu-products": table(
            run,
            "polynomial",
            "N = 1024",
            {label: f"N=1024,automatic,{words}" for label, words in products.items()},
            beside("fftw|ntl", "peer"),
        ),
        "cpu-ntts": one_polynomial(run),
        "cpu-rotations": table(
            run,
            "polynomial",
            "set",
            ROTATIONS,
            {
                "one": "batch=1",
                "FFTW": "batch=1:fftw",
                "16": "batch=16",
                "its FFTW": "batch=16:fftw",
            },
        ),
    }


def one_polynomial(run: Run) -> str:
    columns = {}
    for bits, modulus in ((50, PRIME_50), (59, PRIME)):
        forward = f"prime{bits}_forward,bit_reversed"
        product = f"automatic,uint64,{modulus},full_range,plan"
        columns[f"forward, {bits} bits"] = f"{forward} / {forward}:hexl"
        columns[f"product, {bits} bits"] = f"{product} / {product}:hexl"
    rows = {str(n): f"N={n},batch=1" for n in LONG_NTTS}
    return table(in_unit(run, 1), "polynomial", "N", rows, columns)


def gpu_tables(run: Run) -> dict[str, str]:
    tables = {"gpu-machine": machine(run)}
    for family in (histograms, cholesky, volterra, conv2d, polynomials):
        tables |= family(run)
    return tables


def cpu_tables(run: Run) -> dict[str, str]:
    return on_one_core(run) | {"cpu-machine": machine(run)}
