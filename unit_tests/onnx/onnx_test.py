"""Every Conv and ConvTranspose case that ONNX publishes. The argument is karyon-onnx-layer."""

import pathlib
import subprocess
import sys
import tempfile
import unittest

try:
    import numpy as np
    import onnx
except ImportError as missing:
    print(f"skipped, because {missing.name} is not installed")
    sys.exit(77)

LAYER = sys.argv.pop()
PUBLISHED = pathlib.Path(onnx.__file__).parent / "backend/test/data"
SAME = [b"NOTSET", b"SAME_UPPER", b"SAME_LOWER"]
if not (PUBLISHED / "node").exists():
    print("skipped, because this release of onnx comes without its cases; 1.22 has them")
    sys.exit(77)


def read_tensors(case, kind):
    paths = sorted(case.glob(f"test_data_set_0/{kind}_*.pb"))
    return [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def write_layer(case, graph, folder):
    """Returns the published result."""
    (node,) = graph.node
    (expected,) = read_tensors(case, "output")
    named = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    free = [given.name for given in graph.input if given.name not in named]
    named |= zip(free, read_tensors(case, "input"), strict=True)
    x, w, bias, *_ = [named[name] for name in node.input] + [np.zeros(expected.shape[1], "f4")]
    given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    axes = x.ndim - 2
    numbers = {
        "transposed": [node.op_type == "ConvTranspose"],
        "group": [given.get("group", 1)],
        "same": [SAME.index(given.get("auto_pad", b"NOTSET"))],
        "strides": given.get("strides", [1] * axes),
        "pads": given.get("pads", [0] * 2 * axes),
        "dilations": given.get("dilations", [1] * axes),
    }
    start = np.zeros_like(expected) + bias.reshape(-1, *[1] * axes)
    folder.mkdir()
    for name, array in {"x": x, "w": w, "bias": bias, "start": start}.items():
        np.save(folder / name, array)
    for name, values in numbers.items():
        np.save(folder / name, np.array(values, "i4"))
    return expected


class Onnx(unittest.TestCase):
    def test_published_cases(self):
        with tempfile.TemporaryDirectory() as work:
            expected = {}
            for model in PUBLISHED.glob("*/*[Cc]onv*/model.onnx"):
                graph = onnx.load(model).graph
                if [node.op_type for node in graph.node] in (["Conv"], ["ConvTranspose"]):
                    folder = pathlib.Path(work, model.parent.name)
                    expected[folder] = write_layer(model.parent, graph, folder)
            self.assertGreaterEqual(len(expected), 47)
            subprocess.run([LAYER, *expected], check=True)
            for folder, right in expected.items():
                found = np.load(folder / "result.npy")
                np.testing.assert_allclose(found, right, 1e-5, 1e-5, err_msg=folder.name)


if __name__ == "__main__":
    unittest.main()
