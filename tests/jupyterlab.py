"""A real JupyterLab on loopback, apart from the user's own settings."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

START_TIMEOUT_SECONDS = 120
_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    # These would ask the internet.
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
# Without an answer here, a question about news covers a corner of the page.
_NEWS_SETTINGS = (
    "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
)
_DIRECTORY_VARIABLES = [
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "IPYTHONDIR",
]


@contextmanager
def jupyterlab(directory, python=sys.executable):
    """Serve `directory`, and yield (URL without a final slash, token).

    Open `f"{url}/lab/tree/NAME.ipynb?token={token}"`. The page has `window.jupyterapp`.
    """
    token = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        (home / _NEWS_SETTINGS).parent.mkdir(parents=True)
        (home / _NEWS_SETTINGS).write_text('{"fetchNews": "false"}', encoding="utf-8")
        log = home / "server.log"
        environment = os.environ | dict.fromkeys(_DIRECTORY_VARIABLES, name)
        with log.open("wb") as output:
            server = subprocess.Popen(
                [str(python), "-m", "jupyterlab", *_OPTIONS],
                cwd=directory,
                env=environment | {"JUPYTER_TOKEN": token},
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            deadline = time.monotonic() + START_TIMEOUT_SECONDS
            while b"is running at" not in log.read_bytes():
                is_starting = server.poll() is None and time.monotonic() < deadline
                assert is_starting, log.read_text(encoding="utf-8")
                time.sleep(0.1)
            port = json.loads(next(home.glob("jpserver-*.json")).read_bytes())["port"]
            yield f"http://127.0.0.1:{port}", token
        finally:
            server.terminate()
            server.wait(30)
