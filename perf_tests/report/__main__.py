"""Rewrites the tables of docs/performance.md, and the chart, from benchmark JSON."""

import argparse
import re
from pathlib import Path

from chart import chart
from runs import Run
from tables import all_tables

BLOCK = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page: Path, tables: dict[str, str]) -> str:
    def replace(block: re.Match[str]) -> str:
        if block[2] not in tables:
            raise LookupError(f"{page} asks for the table {block[2]}, and there is none")
        return block[1] + tables[block[2]] + block[3]

    return BLOCK.sub(replace, page.read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 perf_tests/report", description=__doc__)
    for machine in ("gpu", "cpu"):
        parser.add_argument(f"--{machine}", nargs="+", type=Path, required=True, metavar="JSON")
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parents[2] / "docs")
    arguments = parser.parse_args()
    try:
        gpu = Run(arguments.gpu, unit=1)
        tables = all_tables(gpu, Run(arguments.cpu, unit=1000))
        page = arguments.docs / "performance.md"
        texts = {page: filled(page, tables), arguments.docs / "speed.svg": chart(gpu)}
    except (OSError, ValueError, LookupError) as error:
        raise SystemExit(f"report: {error}; nothing was written") from error
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
