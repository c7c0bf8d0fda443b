"""The build's fork server, with each kernel moved into a sandbox of its own.

The first argument is JSON: the names to import from `forestlab`, and the bubblewrap
command, which is empty for no sandbox. No submission's code reaches this process.
"""

import json
import sys
from pathlib import Path

import forestlab
from forestlab.publish.execute import fork_server
from forestlab.publish.grading import kernel_hooks  # noqa: F401 (shared by the kernels)
from forestlab.publish.grading.namespaces import enter_sandbox


def main() -> None:
    names, command = json.loads(sys.argv.pop(1))
    for name in names:
        getattr(forestlab, name)

    def prepare_process(connection_file: Path) -> None:
        if command:
            enter_sandbox(command, connection_file.parent)

    fork_server.main(prepare_process)


if __name__ == "__main__":
    main()
