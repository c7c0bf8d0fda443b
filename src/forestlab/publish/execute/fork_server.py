"""A process that imports the heavy libraries once, then forks a kernel per request.

It takes module names as arguments. Each line of its input is a request in JSON, and
each line of its output is the process id of the new kernel. When its input closes,
however the build ended, it kills every kernel.
"""

import gc
import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from ipykernel.kernelapp import IPKernelApp

from forestlab.deprecations import ignore_library_deprecations


def main(prepare_process: Callable[[Path], None] = lambda file: None) -> None:
    """Each forked process calls `prepare_process` with its connection file."""
    ignore_library_deprecations()
    for module in sys.argv[1:]:
        # The cell that imports it will report a failure, with its line.
        with suppress(Exception):
            import_module(module)
    # Keeps the kernels' garbage collection from copying the shared memory.
    gc.freeze()
    # A kernel stays a zombie until the end, so its process id cannot be reused.
    process_ids = []
    try:
        for request in sys.stdin:
            process_id = os.fork()
            if process_id == 0:
                _run_kernel(prepare_process, **json.loads(request))
            process_ids.append(process_id)
            print(process_id, flush=True)
    finally:
        for process_id in process_ids:
            for kill in (os.killpg, os.kill):
                with suppress(ProcessLookupError):
                    kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)


def _run_kernel(
    prepare_process: Callable[[Path], None],
    arguments: list[str],
    working_directory: str,
) -> None:
    try:
        os.setsid()
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        os.chdir(working_directory)
        prepare_process(Path(arguments[1]))
        sys.path.insert(0, "")
        sys.argv = ["ipykernel_launcher", *arguments]
        IPKernelApp.launch_instance(arguments)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
