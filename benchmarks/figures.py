"""The interactive figures: their bytes, and a tour's frame rate as its rows grow."""

import gzip
from functools import partial

import numpy as np
import pandas as pd

import forestlab
from benchmarks.timing import measure_cpu_seconds, measure_peak_megabytes
from forestlab.interactive.bundle import script
from tests.support import chromium

SCRIPT_BUDGET = 16_000
# The target frames per second, by row count.
TARGET_FRAME_RATES = {342: 60, 1_021: 60, 3_420: None, 20_000: 30, 50_000: None}
COUNT_TOUR_FRAMES = """async (seconds) => {
  const panel = document.querySelector(".fl-panel");
  const start = await new Promise(requestAnimationFrame);
  let [now, drawn, last] = [start, 0, panel.frame];
  while (now - start < 1000 * seconds) {
    now = await new Promise(requestAnimationFrame);
    drawn += panel.frame !== last;
    last = panel.frame;
  }
  return [drawn, (now - start) / 1000];
}"""


def render_linked_penguins(rows):
    """A tour linked to two other panels, of penguins resampled with a little noise."""
    penguins = forestlab.load_penguins()
    sample = penguins.sample(rows, replace=True, random_state=0, ignore_index=True)
    X, y = sample[["bl", "bd", "fl", "bm"]], sample["species"]
    X = X + np.random.default_rng(0).normal(size=X.shape) * X.std().to_numpy() / 10
    return forestlab.link(
        forestlab.tour(X, y),
        forestlab.confusion_view(y, y.mask(y.index % 20 == 0, "Adelie")),
        forestlab.scatter_view(X, "bl", "bd"),
    )._repr_html_()


def measure_gzip_bytes(text):
    return len(gzip.compress(text.encode()))


def measure_playback(browser, markup):
    """Frames a second, and the main thread's CPU time for each, in milliseconds."""
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        page.set_content(markup)
        page.wait_for_selector("[data-state=live]")
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable")

        def get_thread_time():
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(m["value"] for m in metrics if m["name"] == "ThreadTime")

        page.evaluate(COUNT_TOUR_FRAMES, 1)  # let the compiler warm up
        before = get_thread_time()
        frames, elapsed = page.evaluate(COUNT_TOUR_FRAMES, 3)
        return frames / elapsed, 1000 * (get_thread_time() - before) / frames


def main():
    size = measure_gzip_bytes(script())
    print(f"Script: {size:,} bytes gzipped, {size / SCRIPT_BUDGET:.0%} of its budget\n")
    results = {}
    with chromium() as browser:
        for rows, target in TARGET_FRAME_RATES.items():
            markup = render_linked_penguins(rows)
            make_figure = partial(render_linked_penguins, rows)
            rate, cost = measure_playback(browser, markup)
            results[rows] = {
                "Python CPU s": measure_cpu_seconds(make_figure),
                "Python MB": measure_peak_megabytes(make_figure),
                "gzip kB": measure_gzip_bytes(markup.replace(script(), "")) / 1000,
                "CPU ms a frame": cost,
                "frames a second": rate,
                "of target": rate / target if target else np.nan,
            }
    table = pd.DataFrame.from_dict(results, orient="index").rename_axis("rows")
    print(table.round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
