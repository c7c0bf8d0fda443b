"""Moves a forked process into a new bubblewrap sandbox, keeping its imports.

bubblewrap can only execute a new program. So it executes `cat`, and this process
joins the namespaces of that.
"""

import ctypes
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

SCRATCH_DIRECTORY = "/tmp/scratch"
MAX_PROCESSES = 64  # threads count too
_INPUT_DIRECTORY = "/run/input"
_NOBODY_ID = 65534
_SYS_PIDFD_OPEN = 434
_CAPABILITY_VERSION_3 = 0x20080522


def enter_sandbox(command: list[str], socket_directory: Path) -> None:
    """Return in a child process that is confined by the bubblewrap `command`.

    Its working directory is a copy of the current one. The calling process waits for
    the child and exits, which ends every process in the sandbox.
    """
    if os.getuid() == 0:
        _switch_to_nobody([Path.cwd(), socket_directory])
    info_input, info_output = os.pipe()
    with subprocess.Popen(
        [
            *command,
            *["--ro-bind", str(Path.cwd()), _INPUT_DIRECTORY],
            *["--bind", str(socket_directory), str(socket_directory)],
            *["--remount-ro", "/", "--chdir", "/", "--info-fd", str(info_output)],
            "cat",
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[info_output],
        start_new_session=True,
        bufsize=0,
    ) as sandbox:
        assert sandbox.stdin and sandbox.stdout
        os.close(info_output)
        # `cat` echoes the line once every mount is in place.
        sandbox.stdin.write(b"\n")
        if not sandbox.stdout.readline():
            raise OSError("bubblewrap exited before the sandbox was ready.")
        with os.fdopen(info_input) as info:
            _join_namespaces(json.load(info)["child-pid"])
        if child_id := os.fork():
            # An interrupt is sent to the process group, but meant for the child.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            os._exit(os.waitstatus_to_exitcode(os.waitpid(child_id, 0)[1]) != 0)
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_PROCESSES, MAX_PROCESSES))
    shutil.copytree(_INPUT_DIRECTORY, SCRATCH_DIRECTORY)
    os.chdir(SCRATCH_DIRECTORY)


def _switch_to_nobody(directories: list[Path]) -> None:
    """Linux exempts root from RLIMIT_NPROC, even in a user namespace."""
    for directory in directories:
        for path in [directory, *directory.rglob("*")]:
            os.chown(path, _NOBODY_ID, _NOBODY_ID)
    os.setgroups([])
    os.setgid(_NOBODY_ID)
    os.setuid(_NOBODY_ID)


def _join_namespaces(process_id: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    # Python has no os.pidfd_open if it was built against old headers, as conda's is.
    descriptor = libc.syscall(_SYS_PIDFD_OPEN, process_id, 0)
    flags = os.CLONE_NEWUSER | os.CLONE_NEWNS | os.CLONE_NEWPID | os.CLONE_NEWNET
    os.setns(descriptor, flags | os.CLONE_NEWIPC | os.CLONE_NEWUTS)
    os.close(descriptor)
    # Joining a user namespace grants every capability in it.
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    if libc.capset(header, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capset failed")
