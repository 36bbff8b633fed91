"""The figures of one machine, from files in Google Benchmark's JSON format."""

import json
import statistics
from collections import defaultdict
from pathlib import Path

SIZE_WORDS = ("batch=", "samples=")

Counters = dict[str, float]


def three_digits(value: float) -> str:
    decimals = sum(value < bound for bound in (99.95, 9.995, 0.9995)) if value else 0
    return f"{value:.{decimals}f}"


class Run:
    """A workload's name is words between commas. `unit` is that of the tables, in microseconds."""

    def __init__(self, files: list[Path], unit: float) -> None:
        self.unit = unit
        self.context: dict[str, str] = {}
        repeats: dict[tuple[str, str, str], list[Counters]] = defaultdict(list)
        for file in files:
            try:
                content = json.loads(file.read_text(encoding="utf-8"))
                self.context |= content["context"]
                for entry in content["benchmarks"]:
                    if entry.get("error_occurred"):
                        raise ValueError(f"{entry['name']} failed: {entry['error_message']}")
                    if entry.get("run_type") != "aggregate":
                        family, name, contender = entry["name"].split("/")[:3]
                        repeats[family, name, contender].append(entry)
            except (ValueError, KeyError, TypeError) as error:
                raise ValueError(f"{file} is not the JSON of a good run ({error})") from error

        self.workloads: dict[tuple[str, str], dict[str, Counters]] = defaultdict(dict)
        for (family, name, contender), entries in repeats.items():
            self.workloads[family, name][contender] = {
                counter: statistics.median(entry[counter] for entry in entries)
                for counter in ("median_us", "limit_us")
                if counter in entries[0]
            }

    def times(self, family: str, words: str) -> dict[str, float]:
        """Each contender's time and the limit, on the largest workload that has these words and
        no others but sizes. It is empty if there is none."""
        wanted = set(filter(None, words.split(",")))
        found = []
        for (its_family, name), contenders in self.workloads.items():
            own = set(name.split(","))
            if its_family != family or "karyon" not in contenders or not wanted <= own:
                continue
            if all(word.startswith(SIZE_WORDS) for word in own - wanted):
                times = {name: counters["median_us"] for name, counters in contenders.items()}
                found.append(times | {"limit": contenders["karyon"].get("limit_us", 0)})
        largest = max(found, key=lambda times: times["limit"], default={})
        return {name: time / self.unit for name, time in largest.items()}
