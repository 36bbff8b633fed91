"""Markdown tables of a run's figures."""

import statistics
from collections.abc import Iterable

from runs import Run, three_digits

LAUNCH_MICROSECONDS = 5
CLEARLY_PAST_TEN = 10.2


def markdown(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [names, ["---"] + ["--:"] * (len(names) - 1), *rows]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def figure(run: Run, family: str, row: str, part: str) -> str:
    """`part` is "WORDS:WHAT". The words add to the row's. What is a contender, "limit", "a|b" for
    the faster of two, or "a/karyon" for a speed-up; with none, it is Karyon."""
    words, _, what = part.partition(":")
    times = run.times(family, f"{row},{words}")
    contenders, _, divisor = (what or "karyon").partition("/")
    found = [times[name] for name in contenders.split("|") if name in times]
    if not found:
        return ""
    if what == "limit" and found[0] * run.unit < LAUNCH_MICROSECONDS:
        return "a launch"
    return three_digits(min(found) / (times[divisor] if divisor else 1))


def table(run: Run, family: str, corner: str, rows: dict[str, str], columns: dict[str, str]) -> str:
    """A column is parts for figure(), with " / " between them."""
    lines = []
    for label, row in rows.items():
        cells = [
            " / ".join(
                filter(None, (figure(run, family, row, part) for part in column.split(" / ")))
            )
            for column in columns.values()
        ]
        if not any(cells):
            raise LookupError(f"the run has no {family}/{row}")
        lines.append([label, *cells])
    return markdown([corner, *columns], lines)


def machine(run: Run) -> str:
    context = run.context
    return (
        f"{context['device']}, Kokkos {context['kokkos']} on {context['execution_space']}, "
        f"commit {context['commit']}.\n"
        f"It copied {three_digits(float(context['copy_bytes_per_second']) / 1e9)} GB/s, and did "
        f"{three_digits(float(context['float_flops']) / 1e9)} GFLOP/s in float and "
        f"{three_digits(float(context['double_flops']) / 1e9)} in double.\n"
    )


def outgrowing(run: Run) -> str:
    """The workloads that take clearly more than ten times as long at ten times the size."""
    lines = []
    for (family, name), contenders in run.workloads.items():
        if "karyon" not in contenders:
            continue
        usual = contenders["karyon"]["median_us"]
        ratios = {size: found["median_us"] / usual for size, found in contenders.items()}
        if ratios.get("tenfold", 0) > CLEARLY_PAST_TEN:
            sixteenfold = three_digits(ratios["sixteenfold"]) if "sixteenfold" in ratios else ""
            lines.append([f"{family} {name}", three_digits(ratios["tenfold"]), sixteenfold])
    return markdown(["workload", "at 10 times", "at 16 times"], lines)


def growth(run: Run) -> str:
    """What ten times the work does to the time and the memory of each family."""
    pairs: dict[str, list[tuple[dict[str, float], dict[str, float]]]] = {}
    for (family, _), contenders in run.workloads.items():
        if {"karyon", "tenfold"} <= contenders.keys():
            pairs.setdefault(family, []).append((contenders["karyon"], contenders["tenfold"]))
    if not pairs:
        raise LookupError("the run was made without --tenfold")
    lines = []
    for family, sizes in sorted(pairs.items()):
        times = [large["median_us"] / usual["median_us"] for usual, large in sizes]
        memories = [
            max(large["memory_bytes"], 1) / max(usual["memory_bytes"], 1) for usual, large in sizes
        ]
        most = max(large["memory_bytes"] for _, large in sizes) / 2**20
        figures = (statistics.median(times), max(times), max(memories), most)
        lines.append([family, str(len(sizes)), *map(three_digits, figures)])
    return markdown(
        [
            "family",
            "workloads",
            "time ratio, median",
            "greatest",
            "memory ratio, greatest",
            "most memory, MiB",
        ],
        lines,
    )
