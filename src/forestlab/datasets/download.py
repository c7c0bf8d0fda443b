"""Downloading a small file, with timeouts and retries."""

import io
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch

CONNECT_TIMEOUT_SECONDS = 5
READ_TIMEOUT_SECONDS = 20
RETRY_DELAYS_SECONDS = (0.5, 1.0)
# A timeout is past this deadline, so a machine with no network waits only once.
RETRY_DEADLINE_SECONDS = CONNECT_TIMEOUT_SECONDS


def download_bytes(url: str) -> bytes:
    """Return the content at `url`, retrying after a connection or server error."""
    deadline = time.monotonic() + RETRY_DEADLINE_SECONDS
    for delay in RETRY_DELAYS_SECONDS:
        try:
            return _request_content(url)
        except OSError as error:
            response = getattr(error, "response", None)
            is_not_found = response is not None and response.status_code == 404
            if is_not_found or time.monotonic() >= deadline:
                raise
        time.sleep(delay)
    return _request_content(url)


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` so that an interruption leaves no partial file at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as directory:
        temporary_path = Path(directory) / path.name
        temporary_path.write_bytes(content)
        temporary_path.replace(path)


def _request_content(url: str) -> bytes:
    # `pooch.retrieve` would log every download through pooch's global logger.
    timeout = (CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS)
    buffer = io.BytesIO()
    pooch.HTTPDownloader(timeout=timeout)(url, buffer, None)
    return buffer.getvalue()
