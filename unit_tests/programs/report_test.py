"""The script that writes the tables: which figure goes where, and what it refuses."""

import json
import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPORT = Path(__file__).resolve().parents[2] / "perf_tests" / "report"
sys.path.insert(0, str(REPORT))

from layout import table  # noqa: E402
from runs import Run  # noqa: E402


def entry(name, time, limit=10, **more):
    return {"name": f"family/{name}/manual_time", "median_us": time, "limit_us": limit, **more}


class Report(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file_of(self, *benchmarks):
        file = self.folder / "run.json"
        file.write_text(json.dumps({"context": {}, "benchmarks": benchmarks}))
        return file

    def test_a_cell_is_the_median_of_the_largest_workload_with_its_words(self):
        file = self.file_of(
            *(entry("n=5,batch=90/karyon", time) for time in (20, 900, 25)),
            entry("n=5,batch=90/karyon", 7, run_type="aggregate"),
            entry("n=5,batch=90/slow", 300),
            entry("n=5,batch=90/fast", 100),
            entry("n=5,batch=9/karyon", 3.14159, limit=1),
            entry("n=5,batch=900,float/karyon", 1234.5, limit=99),
        )
        columns = {"a": " / float", "b": ":slow|fast/karyon", "c": ":limit"}
        rows = {"large": "n=5", "small": "n=5,batch=9"}
        self.assertEqual(
            table(Run([file], 1), "family", "", rows, columns).splitlines()[2:],
            ["| large | 25.0 / 1234 | 4.00 | 10.0 |", "| small | 3.14 |  | a launch |"],
        )
        with self.assertRaisesRegex(LookupError, "no family/n=6"):
            table(Run([file], 1), "family", "", {"": "n=6"}, columns)

    def test_only_the_given_tables_are_replaced(self):
        filled = runpy.run_path(str(REPORT / "__main__.py"))["filled"]
        page = self.folder / "page.md"
        blocks = "<!-- table a -->\n{}<!-- end -->\nprose\n<!-- table b -->\nkept\n<!-- end -->\n"
        page.write_text(blocks.format("old\n"))
        self.assertEqual(filled(page, {"a": "new\n"}), blocks.format("new\n"))
        with self.assertRaisesRegex(LookupError, "no place for the table c"):
            filled(page, {"c": ""})
        with self.assertRaisesRegex(LookupError, "asks for the table b"):
            filled(page, {"a": "new\n"}, whole=True)

    def test_a_run_with_a_wrong_result_writes_nothing(self):
        file = self.file_of(entry("n=5/karyon", 1, error_occurred=True, error_message="off by 3"))
        command = [
            sys.executable,
            "-B",
            REPORT,
            "--gpu",
            file,
            "--cpu",
            file,
            "--docs",
            self.folder,
        ]
        outcome = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("off by 3", outcome.stderr)
        self.assertEqual(list(self.folder.iterdir()), [file])


if __name__ == "__main__":
    unittest.main()
