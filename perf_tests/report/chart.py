"""The chart of Karyon against its peer and the limit. Each family has its own scale."""

from html import escape
from typing import NamedTuple

from runs import Run, three_digits

WIDTH, LABELS, BARS = 760, 180, 450
LINE, GROUP = 19, 92
COLOURS = ("#0b6bcb", "#c9772b", "#8a9099")


class Headline(NamedTuple):
    title: str
    family: str
    words: str
    peer: str
    peer_title: str

    def times(self, run: Run) -> tuple[float, float, float]:
        """Karyon's, the peer's and the limit."""
        times = run.times(self.family, self.words)
        if self.peer not in times:
            raise LookupError(f"the run has no {self.family}/{self.words}/{self.peer}")
        return times["karyon"], times[self.peer], times["limit"]


HEADLINES = [
    Headline("Histogram of 2^28 floats, 1024 bins", "histogram", "bins=1024", "cub", "CUB"),
    Headline("Inverse of 2^21 5x5 matrices", "cholesky", "n=5,aos", "cublas", "cuBLAS"),
    Headline(
        "Third-order Volterra, d = 32, 2^20 samples",
        "volterra",
        "d=32",
        "products",
        "CuPy, as matrix products",
    ),
    Headline(
        "conv2d, 256x16x130x130, 4 filters, float",
        "conv2d",
        "256x16x130x130,k=4,float",
        "cudnn",
        "cuDNN",
    ),
    Headline(
        "2^14 exact int32 products, N = 1024",
        "polynomial",
        "N=1024,automatic,plan",
        "cufft",
        "cuFFT, inexact",
    ),
]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def chart(run: Run) -> str:
    height = 40 + GROUP * len(HEADLINES)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#1c2128">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        text(12, 22, f"Microseconds on an {run.context['device']}. Shorter is faster."),
    ]
    for index, headline in enumerate(HEADLINES):
        top = 52 + GROUP * index
        times = headline.times(run)
        parts.append(text(12, top, headline.title, ' font-weight="bold"'))
        names = ("Karyon", headline.peer_title, "hardware limit")
        for line, (name, time, colour) in enumerate(zip(names, times, COLOURS, strict=True), 1):
            y = top + LINE * line
            length = BARS * time / max(times)
            gain = f" ({times[1] / time:.1f} times as fast)" if name == "Karyon" else ""
            parts += [
                text(LABELS - 8, y, name, ' text-anchor="end"'),
                f'<rect x="{LABELS}" y="{y - 12}" width="{length:.1f}" height="15" '
                f'fill="{colour}"/>',
                text(LABELS + length + 6, y, three_digits(time) + gain),
            ]
    return "\n".join([*parts, "</svg>\n"])
