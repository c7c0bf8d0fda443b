import codecs
import hashlib
import logging
import socket
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pooch
import pytest

from forestlab import BUSHFIRE_PREDICTORS, load_penguins
from forestlab.datasets import bushfires, download
from forestlab.datasets.bushfires import (
    FILE_NAME,
    DataUnavailableError,
    fetch_bushfires,
)
from tests.labs import ROOT, R
from tests.support import QuietHandler, serve

CONTENT = b"id,cause\n1,a stand-in\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The file on a loopback mirror, and where it is cached."""
    (tmp_path / FILE_NAME).write_bytes(CONTENT)
    monkeypatch.setattr(bushfires, "SHA256", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setenv("FORESTLAB_DATA", str(tmp_path / "mes données"))
    with serve(tmp_path) as url:
        monkeypatch.setenv("FORESTLAB_MIRROR", f"{url}/")
        yield tmp_path / FILE_NAME, tmp_path / "mes données" / FILE_NAME


def test_penguin_splits_are_those_of_r(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    three, two = load_penguins(), load_penguins(two_species=True)
    assert dict(three["split"].value_counts()) == {"train": 227, "test": 115}
    assert dict(two["split"].value_counts()) == {"train": 145, "test": 74}
    assert set(two["species"]) == {"Adelie", "Chinstrap"}
    for gentoo in R["gentoo_distances"]:
        for column in ("bl", "bd", "fl", "bm", "split"):
            assert three.loc[gentoo["row"], column] == gentoo[column]


def test_bushfires_are_those_of_r(fires):
    assert R["bushfires"]["predictors"] == BUSHFIRE_PREDICTORS
    assert not fires.isna().any(axis=None)
    for split, rows in fires.groupby("split"):
        assert dict(rows["cause"].value_counts()) == R["bushfires"][f"{split}_counts"]


def test_file_is_fetched_once(mirror):
    remote, cached = mirror
    assert fetch_bushfires() == cached
    assert list(cached.parent.iterdir()) == [cached]
    assert pooch.get_logger().level == logging.NOTSET
    remote.unlink()
    assert fetch_bushfires().read_bytes() == CONTENT


def test_modified_file_is_never_overwritten(mirror):
    _, cached = mirror
    fetch_bushfires().write_bytes(b"edited")
    with pytest.raises(DataUnavailableError, match="Rename or move it"):
        fetch_bushfires()
    renamed = cached.rename(cached.with_name("edited.csv"))
    assert fetch_bushfires().read_bytes() == CONTENT
    assert renamed.read_bytes() == b"edited"


def test_copy_with_bom_and_crlf_loads_like_the_original(fires, tmp_path, monkeypatch):
    content = codecs.BOM_UTF8 + fetch_bushfires().read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / FILE_NAME).write_bytes(content)
    monkeypatch.setenv("FORESTLAB_DATA", str(tmp_path))
    pd.testing.assert_frame_equal(bushfires.load_bushfires(), fires)
    assert (tmp_path / FILE_NAME).read_bytes() == content


def test_wrong_download_is_discarded_and_a_manual_download_works(mirror):
    remote, cached = mirror
    remote.write_bytes(CONTENT + b"2,more\n")
    with pytest.raises(DataUnavailableError) as error:
        bushfires.load_bushfires()
    assert f"Download {bushfires.BASE_URL}/{FILE_NAME}" in str(error.value)
    assert str(cached) in str(error.value)
    assert not cached.exists()
    cached.parent.mkdir()
    cached.write_bytes(CONTENT)
    assert fetch_bushfires() == cached


@pytest.mark.parametrize(
    ("status", "failure_count", "expected_requests"),
    [(503, 2, 3), (503, 9, 3), (404, 9, 1)],
)
def test_retries(mirror, monkeypatch, status, failure_count, expected_requests):
    remote, cached = mirror
    requests = []

    class FailingHandler(QuietHandler):
        def do_GET(self):
            requests.append(self.path)
            if len(requests) <= failure_count:
                self.send_error(status)
            else:
                super().do_GET()

    monkeypatch.setattr(download, "RETRY_DELAYS_SECONDS", (0, 0))
    with serve(remote.parent, FailingHandler) as url, suppress(DataUnavailableError):
        monkeypatch.setenv("FORESTLAB_MIRROR", url)
        fetch_bushfires()
    assert len(requests) == expected_requests
    assert cached.exists() == (failure_count < expected_requests)


def test_unresponsive_server_times_out_without_a_retry(mirror, monkeypatch):
    monkeypatch.setattr(download, "READ_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(download, "RETRY_DEADLINE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        monkeypatch.setenv("FORESTLAB_MIRROR", url)
        with pytest.raises(DataUnavailableError, match="timed out"):
            fetch_bushfires()
        server.setblocking(False)
        server.accept()[0].close()
        with pytest.raises(BlockingIOError):
            server.accept()


def test_checks_load_nothing_heavier_than_numpy():
    code = (
        "import sys, forestlab; assert 'numpy' not in sys.modules\n"
        "from pathlib import Path\n"
        "from forestlab.checks.discovery import list_labels\n"
        f"files = Path({str(ROOT)!r}).glob('labs/checks/[0-9]*.py')\n"
        "assert [forestlab.check(list_labels(file)[0], {}) for file in files]\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "sklearn", "matplotlib", "sphinx"} & set(loaded)
