"""Converts matplotlib's PNG output to WebP, which is much smaller."""

import hashlib
import io
import os
from base64 import b64decode
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from PIL import Image

_PALETTE_SIZE = 128


@dataclass(frozen=True)
class Plot:
    png: bytes
    width: int
    height: int

    @property
    def file_name(self) -> str:
        return f"{hashlib.sha256(self.png).hexdigest()[:16]}.webp"


def read_plot(output: NotebookNode) -> Plot | None:
    """Return the output's picture if matplotlib drew it."""
    if "image/png" not in output.get("data", {}) or "text/html" in output.data:
        return None
    png = b64decode(output.data["image/png"])
    if b"Matplotlib" not in png[:200]:
        return None
    image, size = Image.open(io.BytesIO(png)), output.metadata.get("image/png", {})
    return Plot(png, size.get("width", image.width), size.get("height", image.height))


def write_plots(plots: Iterable[Plot], directory: Path, cache_directory: Path) -> None:
    def write_plot(name: str, plot: Plot) -> None:
        cached = cache_directory / name
        if not cached.exists():
            cached.with_suffix(".part").write_bytes(_convert_to_webp(plot.png))
            cached.with_suffix(".part").replace(cached)
        cached.copy(directory / name)

    by_name = {plot.file_name: plot for plot in plots}
    for path in (directory, cache_directory):
        path.mkdir(parents=True, exist_ok=True)
    for unused in {file.name for file in cache_directory.iterdir()} - by_name.keys():
        (cache_directory / unused).unlink()
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        list(pool.map(write_plot, by_name, by_name.values()))


def _convert_to_webp(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png))
    opaque = Image.new("RGBA", image.size, "white")
    opaque.alpha_composite(image.convert("RGBA"))
    # Median cut keeps the colour of each large area exact.
    quantized = opaque.convert("RGB").quantize(
        _PALETTE_SIZE, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE
    )
    webp = io.BytesIO()
    quantized.save(webp, "WEBP", lossless=True, quality=50, method=3)
    return webp.getvalue()
