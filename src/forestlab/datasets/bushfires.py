"""The Victorian bushfire ignitions of 2019-2020: fetched once, verified, cached."""

import codecs
import hashlib
import os
import warnings
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from forestlab.paths import DATA

FILE_NAME = "bushfires_2019-2020.csv"
BASE_URL = (
    "https://raw.githubusercontent.com/dicook/mulgar/"
    "e201caaf2c9810e7bc4f3dba005a8081a9115d57/data-raw"
)
SHA256 = "035f572809f040d9af766e59c1c67bc5cb9946b6ecf6a1b09c1a1163be662443"

WINDOW_DAYS = [7, 14, 28, 60, 90, 180, 360, 720]
WIND_MONTHS = [0, 1, 3, 6, 12, 24]
BUSHFIRE_PREDICTORS = [
    *["FOR_CODE", "COVER", "HEIGHT", "FOREST"],
    *["rf", *(f"arf{days}" for days in WINDOW_DAYS)],
    *["se", *(f"ase{days}" for days in WINDOW_DAYS)],
    *["maxt", *(f"amaxt{days}" for days in WINDOW_DAYS)],
    *["mint", *(f"amint{days}" for days in WINDOW_DAYS[:-1])],
    "dist_camp",
    *["ws", *(f"aws_m{months}" for months in WIND_MONTHS)],
    *["log_dist_cfa", "log_dist_camp", "log_dist_road"],
]


class DataUnavailableError(OSError):
    """The bushfire file has been modified, or is missing and cannot be downloaded."""


def fetch_bushfires() -> Path:
    """Return the path of the verified file, and download it first if it is missing.

    Raises
    ------
    DataUnavailableError
        If the download fails, or the existing file fails its checksum. An existing
        file is never replaced.
    """
    directory = Path(os.environ.get("FORESTLAB_DATA") or user_cache_path("forestlab"))
    path = directory.expanduser() / FILE_NAME
    if not path.exists():
        _download_file(path)
    elif not _has_expected_checksum(path.read_bytes()):
        raise DataUnavailableError(
            f"The bushfire file {path} differs from the original: its SHA-256 does "
            "not match. It was left unchanged.\n"
            "Rename or move it, and the next call downloads the original. To analyse "
            "your own version, read it with pandas.read_csv."
        )
    return path


def load_bushfire_split() -> pd.Series:
    """Return "train" or "test" for each fire, by id."""
    return pd.read_csv(DATA / "splits_bushfires.csv", index_col="id")["split"]


def load_bushfires() -> pd.DataFrame:
    """Load the 1,021 complete ignitions.

    Returns
    -------
    DataFrame
        The fires by `id`, with "train" or "test" in the column `split`.

    Raises
    ------
    DataUnavailableError
        If the file has been modified, or is missing and cannot be downloaded.
    """
    fires = pd.read_csv(fetch_bushfires(), index_col="id", parse_dates=["time"])
    split = load_bushfire_split()
    return fires.loc[split.index].assign(split=split)


def _has_expected_checksum(content: bytes) -> bool:
    # Editors and Git on Windows add a BOM and CRLF line ends, which change no value.
    normalized = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return hashlib.sha256(normalized).hexdigest() == SHA256


def _download_file(path: Path) -> None:
    # pooch imports tqdm, which warns in a notebook that has no ipywidgets.
    with warnings.catch_warnings(action="ignore"):
        from forestlab.datasets.download import download_bytes, write_atomically
    url = f"{(os.environ.get('FORESTLAB_MIRROR') or BASE_URL).rstrip('/')}/{FILE_NAME}"
    try:
        content = download_bytes(url)
        if not _has_expected_checksum(content):
            raise ValueError("the SHA-256 of the response does not match")
        write_atomically(path, content)
    except (OSError, ValueError) as error:
        raise DataUnavailableError(
            "The bushfire file is missing, and the download failed.\n"
            f"Download {BASE_URL}/{FILE_NAME}\n"
            f"and save it, unedited, as {path}\n"
            "or set FORESTLAB_DATA to a directory that contains it.\n"
            f"Fetching {url} gave: {error}"
        ) from None
