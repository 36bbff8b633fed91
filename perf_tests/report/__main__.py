"""Rewrites the tables of docs/performance.md, and the chart, from benchmark JSON.
The figures of a machine that is left out stay as they are."""

import argparse
import re
from pathlib import Path

from chart import chart
from runs import Run
from tables import cpu_tables, gpu_tables


def filled(page: Path, tables: dict[str, str], whole: bool = False) -> str:
    """With `whole`, the tables must fill every place of the page."""
    text = page.read_text(encoding="utf-8")
    for name in re.findall(r"<!-- table (\S+) -->", text):
        if whole and name not in tables:
            raise LookupError(f"{page} asks for the table {name}, and there is none")
    for name, table in tables.items():
        block = re.search(f"<!-- table {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if block is None:
            raise LookupError(f"{page} has no place for the table {name}")
        text = text[: block.start(1)] + table + text[block.end(1) :]
    return text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 perf_tests/report", description=__doc__)
    for machine in ("gpu", "cpu"):
        parser.add_argument(f"--{machine}", nargs="+", type=Path, metavar="JSON")
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parents[2] / "docs")
    arguments = parser.parse_args()
    if not (arguments.gpu or arguments.cpu):
        parser.error("give --gpu, --cpu or both")
    try:
        tables = cpu_tables(Run(arguments.cpu, unit=1000)) if arguments.cpu else {}
        texts = {}
        if arguments.gpu:
            gpu = Run(arguments.gpu, unit=1)
            tables |= gpu_tables(gpu)
            texts[arguments.docs / "speed.svg"] = chart(gpu)
        page = arguments.docs / "performance.md"
        texts[page] = filled(page, tables, whole=bool(arguments.gpu and arguments.cpu))
    except (OSError, ValueError, LookupError) as error:
        raise SystemExit(f"report: {error}; nothing was written") from error
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
