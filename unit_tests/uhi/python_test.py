"""Karyon's UHI files beside the Python packages. The argument is the program karyon-uhi-refill."""

import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

try:
    import boost_histogram as bh
    import fastjsonschema  # noqa: F401 (uhi.schema needs it)
    import hist
    import numpy as np
    import uhi.io
    import uhi.io.json
    import uhi.schema
except ImportError as missing:
    print(f"skipped, because {missing.name} is not installed")
    sys.exit(77)

REFILL = sys.argv.pop()
SAMPLES = pathlib.Path(__file__).parent / "samples"
STORAGES = ["Int64", "Double", "Weight", "Mean", "WeightedMean"]
AXES = [
    (bh.axis.Regular(6, -2, 2), bh.axis.Variable([-np.inf, -1, 0.25, 3])),
    (bh.axis.Regular(4, 0.1, 10, transform=bh.axis.transform.log), bh.axis.Integer(-1, 3)),
    (bh.axis.Regular(8, -1, 1, circular=True), bh.axis.Regular(3, -9, 9, underflow=False)),
]


def samples(seed, storage, size):
    rows = np.random.default_rng(seed).normal(size=(4, size))
    rows[0] = np.exp(2 * rows[0] - 1)  # Boost takes a negative sample on a log axis for NaN
    rows[2] += 10
    rows[3] = np.exp(rows[3] / 4) if storage.startswith("Weight") else 1
    return rows


def fill(h, storage, rows):
    extras = {"sample": rows[2]} if storage.endswith("Mean") else {}
    if storage.startswith("Weight"):
        extras["weight"] = rows[3]
    integers = isinstance(h.axes[1], bh.axis.Integer)
    return h.fill(rows[0], np.floor(rows[1]).astype(int) if integers else rows[1], **extras)


def refill(document, rows=None):
    with tempfile.TemporaryDirectory() as folder:
        files = [pathlib.Path(folder, "h.json")]
        files[0].write_text(json.dumps(document, default=uhi.io.json.default))
        if rows is not None:
            files.append(pathlib.Path(folder, "samples.npy"))
            np.save(files[1], rows)
        return subprocess.run([REFILL, *files], check=True, stdout=subprocess.PIPE).stdout


def load(text):
    uhi.schema.validate({"h": json.loads(text)})
    return json.loads(text, object_hook=uhi.io.json.object_hook)


class Uhi(unittest.TestCase):
    def assert_same(self, found, expected):
        for ours, theirs in zip(found.axes, expected.axes, strict=True):
            np.testing.assert_allclose(ours.edges, theirs.edges, rtol=1e-15)
            self.assertEqual(ours.traits.circular, theirs.traits.circular)
        # Karyon's axes always have flow cells.
        part = np.s_[:, -expected.axes[1].extent :]
        counts = expected.counts(flow=True)
        for read, known in [("counts", True), ("values", counts > 0), ("variances", counts > 1.01)]:
            ours, theirs = getattr(found, read)(flow=True)[part], getattr(expected, read)(flow=True)
            np.testing.assert_allclose(ours[known], theirs[known], rtol=1e-9)

    def test_karyon_goes_on_filling_what_python_began(self):
        for storage in STORAGES:
            for axes in AXES:
                for size, form in [(300, dict), (9, uhi.io.to_sparse), (0, uhi.io.to_sparse)]:
                    with self.subTest(storage=storage, axes=axes, size=size):
                        h = bh.Histogram(*axes, storage=getattr(bh.storage, storage)())
                        document = form(fill(h, storage, samples(1, storage, size))._to_uhi_())
                        more = samples(2, storage, 200)
                        found = hist.Hist(load(refill(document, more)))
                        self.assert_same(found, fill(h, storage, more))

    def test_python_projects_and_rebins(self):
        for storage in STORAGES:
            with self.subTest(storage=storage):
                h = bh.Histogram(*AXES[0], storage=getattr(bh.storage, storage)())
                rows = samples(3, storage, 25)
                found = bh.Histogram(load(refill(h, rows)))
                fill(h, storage, rows)
                self.assert_same(found[:: bh.rebin(2), :], h[:: bh.rebin(2), :])
                ours, theirs = found.project(1), h.project(1)
                np.testing.assert_allclose(ours.values(), theirs.values(), rtol=1e-12)
                np.testing.assert_allclose(ours.variances(), theirs.variances(), rtol=1e-9)

    def test_the_stored_samples_open_and_survive_the_sparse_form(self):
        files = sorted(SAMPLES.glob("*.json"))
        self.assertGreaterEqual(len(files), 4)
        for file in files:
            with self.subTest(file=file.name):
                document = load(file.read_text())
                self.assertEqual(hist.Hist(document).ndim, len(document["axes"]))
                self.assertEqual(refill(uhi.io.to_sparse(document)), refill(document))

    def test_categories_and_a_named_histogram(self):
        h = hist.Hist(hist.axis.IntCategory([3, 4], name="x"), hist.axis.Boolean(name="NaN"))
        h.fill([3, 4, 4, 9], [True, False, False, True])
        found = hist.Hist(load(refill({"selection": h})))
        np.testing.assert_array_equal(found.values(), [[0, 1], [2, 0]])
        np.testing.assert_array_equal(found.axes[0].edges, [3, 4, 5])


if __name__ == "__main__":
    unittest.main()
