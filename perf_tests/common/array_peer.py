"""What the peers on NumPy and CuPy share: their arguments, their timing and their JSON."""

import argparse
import importlib
import json
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Array = Any  # NumPy's or CuPy's


class ArrayPeer:
    def __init__(self, on_gpu: bool, repeats: int) -> None:
        self.on_gpu = on_gpu
        self.repeats = repeats
        self.arrays = importlib.import_module("cupy" if on_gpu else "numpy")
        self.wait = self.arrays.cuda.Device().synchronize if on_gpu else lambda: None
        self.benchmarks: list[dict[str, Any]] = []

    def measure(
        self, name: str, ways: list[Callable[[], Array]], error: float, tolerance: float
    ) -> None:
        """Keeps the time of the fastest way, unless the result was wrong."""
        if not error < tolerance:
            raise SystemExit(f"{name}: wrong result, off by {error}")
        median = min(map(self.median_microseconds, ways))
        self.benchmarks.append({"name": name, "median_us": median, "error": error})

    def median_microseconds(self, run: Callable[[], Array]) -> float:
        times = []
        for _ in range(self.repeats):
            self.wait()
            start = time.perf_counter()
            run()
            self.wait()
            times.append(time.perf_counter() - start)
        return 1e6 * statistics.median(times)

    def print_json(self) -> None:
        """In Google Benchmark's format."""
        print(json.dumps({"context": {}, "benchmarks": self.benchmarks}, indent=1))


def parse_arguments(description: str, repeats: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("run", type=Path, help="the JSON of karyon-perf, which names the shapes")
    parser.add_argument("--gpu", action="store_true", help="take CuPy")
    parser.add_argument("--repeats", type=int, default=repeats, help="timed calls of each way")
    return parser.parse_args()


def workloads_in(run: Path, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """Each whose name begins with the pattern, once."""
    entries = json.loads(run.read_text(encoding="utf-8"))["benchmarks"]
    matches = (pattern.match(entry["name"]) for entry in entries)
    return list({found[0]: found for found in matches if found}.values())
