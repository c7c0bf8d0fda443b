"""Starts standard Jupyter kernels. On Linux, Python's are forked after the imports."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import psutil
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner
from nbclient import NotebookClient
from nbformat import NotebookNode

PYTHON_KERNEL = "python3"
# Forking a process that has loaded these libraries is safe only on Linux.
_CAN_FORK = sys.platform == "linux"
_FORK_SAFE = (
    "matplotlib",
    "numpy",
    "pandas",
    "plotnine",
    "scipy",
    "sklearn",
    "xgboost",
)
_SERVER_COMMAND = (sys.executable, "-P", "-m", f"{__package__}.fork_server")
_ENVIRONMENT = {
    # Pages run side by side, so each gets one core.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
}


class KernelLauncher:
    """A context manager, whose exit kills every kernel that it started.

    Parameters
    ----------
    modules : iterable of str
        The modules that the code will import. The heavy ones are imported once.
    server_command : sequence of str, optional
        Starts a program that calls `fork_server.main`. Module names are appended.
    environment : mapping, optional
        The kernels' environment variables. The default is this process's.
    socket_root : Path, optional
        Where each kernel gets a directory for its connection file and sockets.
    """

    def __init__(
        self,
        modules: Iterable[str],
        *,
        server_command: Sequence[str] = _SERVER_COMMAND,
        environment: Mapping[str, str] = os.environ,
        socket_root: Path | None = None,
    ) -> None:
        self._server_command = server_command
        self._environment = {**environment, **_ENVIRONMENT}
        self._socket_root = socket_root
        modules = set(modules)
        self._modules = sorted(m for m in modules if m.partition(".")[0] in _FORK_SAFE)
        if modules & {"myst_nb", "forestlab.claims"}:
            self._modules.append("myst_nb.ext.glue")
        self._server: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        if _CAN_FORK:
            self._server = subprocess.Popen(
                [*self._server_command, f"{__package__}.kernel_hooks", *self._modules],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                env=self._environment,
                # It must outlive a signal to the build's group, to kill the kernels.
                start_new_session=True,
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.communicate()

    @asynccontextmanager
    async def start_kernel(
        self, notebook: NotebookNode, working_directory: Path, kernel_name: str
    ) -> AsyncIterator[NotebookClient]:
        """Start a kernel, and yield the nbclient that runs `notebook`'s cells in it."""
        with TemporaryDirectory(
            prefix="forestlab-", dir=self._socket_root
        ) as socket_directory:
            manager = AsyncKernelManager(
                kernel_name=kernel_name,
                connection_file=str(Path(socket_directory, "kernel.json")),
                transport="ipc" if _CAN_FORK else "tcp",
            )
            if self._server and kernel_name == PYTHON_KERNEL:
                provisioner = _ForkProvisioner(
                    kernel_spec=manager.kernel_spec, parent=manager
                )
                provisioner.server = self._server
                manager.provisioner = provisioner
            client = NotebookClient(notebook, km=manager, record_timing=False)
            try:
                await client.async_start_new_kernel(
                    cwd=str(working_directory), env=self._environment
                )
                await client.async_start_new_kernel_client()
                yield client
            finally:
                if client.kc:
                    client.kc.stop_channels()
                if manager.has_kernel:
                    await manager.shutdown_kernel(now=True)


class _ForkProvisioner(LocalProvisioner):
    server: subprocess.Popen[str]

    async def launch_kernel(
        self, cmd: list[str], **kwargs: Any
    ) -> KernelConnectionInfo:
        assert self.server.stdin and self.server.stdout
        request = {
            "arguments": cmd[cmd.index("-f") :],
            "working_directory": kwargs["cwd"],
        }
        print(json.dumps(request), file=self.server.stdin, flush=True)
        self.process = _ForkedProcess(int(self.server.stdout.readline()))  # type: ignore[assignment]
        return self.connection_info

    async def kill(self, restart: bool = False) -> None:
        await super().kill(restart)
        # The base class polls only ten times a second.
        while await self.poll() is None:
            await asyncio.sleep(0.005)


class _ForkedProcess:
    """The part of `subprocess.Popen` that `LocalProvisioner` uses."""

    stdin = stdout = stderr = None

    def __init__(self, process_id: int) -> None:
        self.pid = process_id
        self._process = psutil.Process(process_id)

    def poll(self) -> int | None:
        with suppress(psutil.NoSuchProcess):
            if self._process.status() != psutil.STATUS_ZOMBIE:
                return None
        return 1

    wait = poll

    def send_signal(self, signal_number: signal.Signals) -> None:
        try:
            os.killpg(self._process.pid, signal_number)
        except ProcessLookupError:  # it has not yet started its own group
            os.kill(self._process.pid, signal_number)
