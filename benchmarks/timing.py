"""Time and memory measurements for the benchmarks."""

import time
import tracemalloc


def measure_cpu_seconds(function, repeats=3):
    """Return the least CPU time of `repeats` calls, which other load barely affects."""
    durations = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        durations.append(time.process_time() - start)
    return min(durations)


def measure_peak_megabytes(function):
    """Return the peak memory that Python and numpy allocate during one call."""
    tracemalloc.start()
    function()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes / 1e6
