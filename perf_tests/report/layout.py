"""Markdown tables of a run's figures."""

from collections.abc import Iterable

from runs import Run, three_digits

LAUNCH_MICROSECONDS = 5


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
