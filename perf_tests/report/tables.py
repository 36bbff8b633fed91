"""Which figures each table of the docs holds."""

from layout import growth, machine, outgrowing, table
from runs import Run

PRIME = "modulus=576460752300015617"


def beside(peer: str, title: str) -> dict[str, str]:
    return {"Karyon": "", title: f":{peer}", "speed-up": f":{peer}/karyon", "limit": ":limit"}


def histograms(run: Run) -> dict[str, str]:
    shapes = {
        "normal": "",
        "uniform": "uniform",
        "sorted": "sorted",
        "all equal": "equal",
        "rounded to tenths": "tenths",
    }
    cases = {
        "range found by reduction": "bins=1024,fitted",
        "explicit edges, at random": "bins=1024,edges",
        "102400 samples": "bins=1024,samples=102400",
        "102400 samples, range found": "bins=1024,samples=102400,fitted",
        **{f"{bins} bins": f"bins={bins}" for bins in (10007, 51000, 10**7)},
        "double": "bins=1024,double",
        "int32": "bins=1024,int32",
        "uint8, 256 bins": "bins=256,uint8",
        **{f"{bins} x {bins} bins": f"bins={bins}x{bins},plane" for bins in (64, 1024)},
        "4096 rows": "bins=1024,rows=4096",
        "4096 rows, `LayoutLeft`": "bins=1024,rows=4096,left",
        "2^20 rows, 16 bins": f"bins=16,rows={2**20}",
        "accumulating": "bins=1024,accumulated",
        "accumulating, 2^20 bins": f"bins={2**20},accumulated",
        "through a filler": "bins=1024,filler",
        "weights": "bins=1024,weights",
        "weights, all samples equal": "bins=1024,weights,equal",
        **{f"weights, {bins} bins": f"bins={bins},weights" for bins in (16, 4096, 10007, 2**20)},
    }
    return {
        "histogram-bins": table(
            run,
            "histogram",
            "bins",
            {str(bins): f"bins={bins}" for bins in (256, 1024, 8192, 65536, 2**20)},
            {title: f"{word} / {word}:cub" for title, word in shapes.items()} | {"limit": ":limit"},
        ),
        "histogram-cases": table(run, "histogram", "case", cases, beside("cub", "CUB")),
    }


def orders(*sizes: int) -> dict[str, str]:
    return {str(n): f"n={n}" for n in sizes}


def cholesky(run: Run) -> dict[str, str]:
    inverses = orders(*range(2, 12), 16, 17, 24, 25, 31, 32, 64, 128) | {
        "10, batch 4096": "n=10,batch=4096"
    }
    columns = {
        "double": "aos / soa",
        "copy": "aos:copy",
        "cuBLAS": "aos:cublas",
        "float": "aos,float / soa,float",
        "its copy": "aos,float:copy",
        "its cuBLAS": "aos,float:cublas",
    }
    calls = {
        "factor, AOS": "aos,factor",
        "cuSOLVER": "aos,factor:cusolver_lower|cusolver_upper",
        "LU inverse": "aos:kokkos_kernels / soa:kokkos_kernels",
        "solve": "aos,solve=1 / soa,solve=1",
        "solve from the factor": "aos,solve=1,given / soa,solve=1,given",
        "solve, n columns": " / ".join(
            f"{layout},solve={n}" for n in (5, 10, 16, 32) for layout in ("aos", "soa")
        ),
        "chi-square": "aos,chi2 / soa,chi2",
        "log-det": "aos,logdet / soa,logdet",
        "complex inverse": "aos,complex",
    }
    return {
        "cholesky-inverse": table(run, "cholesky", "n", inverses, columns),
        "cholesky-calls": table(run, "cholesky", "n", orders(2, 5, 10, 16, 32), calls),
    }


def volterra(run: Run) -> dict[str, str]:
    shapes = {
        **{f"d = {d}, 500 samples": f"d={d},samples=500" for d in (10, 50)},
        **{f"d = {d}, 2^20 samples": f"d={d},samples={2**20}" for d in (10, 20, 32, 50)},
        "d = 4, 2^25 samples": "d=4",
        "order 2, d = 64, 2^20 samples": "d=64,order=2",
    }
    channels = "d=4,float,channels=8192"
    plans = {
        "d = 12": "d=12,plan",
        "d = 12, orders 1 to 3": "d=12,series,plan",
        "d = 128, 2^17 samples": "d=128,plan",
        "order 1, d = 1000": "d=1000,order=1,plan",
        "d = 20, int32": "d=20,int32,plan",
        "d = 20, complex": "d=20,complex,plan",
        **{f"d = {d}, complex baseband": f"d={d},complex,baseband,plan" for d in (5, 20)},
        "d = 4, 8192 channels of 4096 floats": f"{channels},plan",
        "the same, with a kernel for each": f"{channels},own,plan",
        "the same, with one kernel and interleaved channels": f"{channels},interleaved,plan",
        "d = 4, a block of 16 floats on 8192 streams": f"{channels},samples=16,stream",
        "d = 20, the same on 1024 streams": "d=20,float,channels=1024,samples=16,stream",
    }
    tables = {
        "volterra-plans": table(run, "volterra", "case", plans, {"Karyon": "", "limit": ":limit"})
    }
    for title, word in (("double", ""), ("float", "float")):
        columns = {
            "Karyon": f"{word} / {word},plan",
            "CuPy": f"{word}:cupy",
            "products": f"{word}:products",
            "limit": f"{word}:limit",
        }
        tables[f"volterra-{title}"] = table(run, "volterra", title, shapes, columns)
    return tables


def layers(*names: str) -> dict[str, str]:
    return {name.replace(",", ", ").replace("_", " "): name for name in names}


def conv2d(run: Run) -> dict[str, str]:
    batch, field3, res56 = "256x16x130x130,k=4", "1x1x8192x8192,k=1,pad=1", "64x64x56x56,k=64,pad=1"
    field7 = "1x1x8192x8192,k=1,taps=7,pad=3"
    rows = layers(
        "3x16x130x130,k=4",
        batch,
        field3,
        field7,
        "16x1x2048x2048,k=1,taps=15,pad=7",
        "8x3x1024x1024,k=8,taps=5,pad=2",
        "64x128x56x56,k=128,pad=1,groups=128",
        "4096x1x130x130,k=1",
        "131072x1x18x18,k=1",
        "64x3x224x224,k=64,taps=7,stride=2,pad=3",
        res56,
        "64x256x14x14,k=256,pad=1",
        "64x256x56x56,k=64,taps=1",
        f"{field7},periodic",
        f"{field7},left",
        f"{batch},left",
        f"{batch},channels_last",
        f"{res56},channels_last",
    )
    columns = {
        "float": "float",
        "cuDNN": "float:cudnn",
        "limit": "float:limit",
        "double": "double",
        "its cuDNN": "double:cudnn",
        "its limit": "double:limit",
    }
    return {"conv2d": table(run, "conv2d", "input and filters", rows, columns)}


def polynomials(run: Run) -> dict[str, str]:
    usual = "N=1024,automatic"
    products = {
        "int32, small b": f"{usual},plan",
        "the same, one-shot": "N=1024,fft",
        "the same by `inexact_fft`": "N=1024,inexact_fft,plan",
        "the same by `ntt`, one-shot": "N=1024,ntt",
        "the same in `LayoutLeft`": f"{usual},plan,layout_left",
        "int32, full-range b": f"{usual},full_range,plan",
        "64 products": f"{usual},batch=64,plan",
        "64 products, one-shot": "N=1024,fft,batch=64",
        "64 products by `ntt`, one-shot": "N=1024,ntt,batch=64",
        "int32, small b, times one prepared operand": f"{usual},matrix=1x1",
        "a prepared 2 x 6 matrix times 4096 such vectors": f"{usual},matrix=2x6",
        "uint64, N = 2048, a 2 x 2 matrix times 2048 vectors": "N=2048,automatic,uint64,matrix=2x2",
        **{
            f"uint64, {size} b, by `{method}`": f"N=1024,{method},uint64,plan,{word}"
            for size, word in (("small", ""), ("full-range", "full_range"))
            for method in ("fft", "ntt")
        },
        "uint64 modulo 12289, one-shot": f"{usual},uint64,modulus=12289,full_range",
        "uint64 modulo a 59-bit prime, one-shot": f"{usual},uint64,{PRIME},full_range",
        "the same with a plan, N = 8192": f"N=8192,automatic,uint64,{PRIME},full_range,plan",
    }
    lengths = {str(n): f"N={n}" for n in (16, 128, 256, 512, 2048, 4096, 8192, 16384)}
    kinds = {"FFT": "complex", "NTT, Goldilocks": "goldilocks", "NTT, 59-bit prime": "prime59"}
    transforms = {title: f"{kind}_forward / {kind}_inverse" for title, kind in kinds.items()}
    return {
        "products": table(run, "polynomial", "case", products, beside("cufft", "cuFFT")),
        "lengths": table(run, "polynomial", "N", {"time": "automatic,plan"}, lengths),
        "transforms": table(
            run,
            "polynomial",
            "N",
            {str(n): f"N={n}" for n in (64, 1024, 4096, 8192, 16384)},
            transforms | {"copy": "complex_forward:copy", "cuFFT": "complex_forward:cufft"},
        ),
    }


def on_one_core(run: Run) -> dict[str, str]:
    samples = {
        "2^24 floats, 1024 bins": f"bins=1024,samples={2**24}",
        "2^26 floats, 2^20 bins": f"bins={2**20},samples={2**26}",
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
    products = {
        "1024 exact int32 products, small b; FFTW": "batch=1024",
        "4096 products modulo 12289; NTL": "uint64,modulus=12289,full_range",
        "4096 products modulo a 59-bit prime; NTL": f"uint64,{PRIME},full_range",
    }
    return {
        "cpu-histogram": table(run, "histogram", "samples", samples, beside("boost", "Boost")),
        "cpu-cholesky": table(run, "cholesky", "n", orders(5, 6, 10, 16, 32), inverses),
        "cpu-volterra": table(
            run,
            "volterra",
            "d",
            filters,
            {"double": "", "Eigen": ":eigen", "the triple loop": ":loops", "float": "float"},
        ),
        "cpu-conv2d": table(run, "conv2d", "input and filters", images, beside("onednn", "oneDNN")),
        "cpu-products": table(
            run,
            "polynomial",
            "N = 1024",
            {label: f"N=1024,automatic,{words}" for label, words in products.items()},
            beside("fftw|ntl", "peer"),
        ),
        "compile": table(
            run,
            "compile",
            "a file with",
            {"only Kokkos_Core.hpp": "kokkos", "karyon.hpp and one call": "one_call"},
            {"ms": ""},
        ),
    }


def gpu_tables(run: Run) -> dict[str, str]:
    tables = {
        "gpu-machine": machine(run),
        "gpu-growth": growth(run),
        "gpu-outgrowing": outgrowing(run),
    }
    for family in (histograms, cholesky, volterra, conv2d, polynomials):
        tables |= family(run)
    return tables


def cpu_tables(run: Run) -> dict[str, str]:
    return on_one_core(run) | {"cpu-machine": machine(run), "cpu-growth": growth(run)}
