"""Times the compilation of a user's file with one call, beside one that only includes Kokkos."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

SOURCES = {
    "kokkos": "#include <Kokkos_Core.hpp>\n",
    "one_call": """#include <karyon/karyon.hpp>
void invert(const Kokkos::View<double***>& a, const Kokkos::View<int*>& info) {
  karyon::cholesky_invert(Kokkos::DefaultExecutionSpace(), a, a, info);
}
""",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Prints Google Benchmark's JSON.")
    parser.add_argument("compiler", nargs="+", help="after --, with the flags that find Kokkos")
    command = [*parser.parse_args().compiler, "-std=c++20", "-O3", f"-I{ROOT / 'include'}", "-c"]
    times: dict[str, list[float]] = {name: [] for name in SOURCES}
    with tempfile.TemporaryDirectory() as folder:
        for name in list(SOURCES) * 7:
            source = Path(folder, f"{name}.cpp")
            source.write_text(SOURCES[name], encoding="utf-8")
            start = time.perf_counter()
            if subprocess.run([*command, source, "-o", source.with_suffix(".o")]).returncode != 0:
                raise SystemExit(f"{name}.cpp did not compile")
            times[name].append(1e6 * (time.perf_counter() - start))
    benchmarks = [
        {"name": f"compile/{name}/karyon", "median_us": statistics.median(repeats)}
        for name, repeats in times.items()
    ]
    print(json.dumps({"context": {}, "benchmarks": benchmarks}, indent=1))


if __name__ == "__main__":
    main()
