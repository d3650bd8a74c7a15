"""Fetching the competition's files with Kaggle's own client and the user's credentials."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from blendrec.errors import BlendrecError
from blendrec.runtime.progress import log
from blendrec.workflow.inputs import KAGGLE_FILES

COMPETITION = "cil-collaborative-filtering-2022"


def _fetch(wanted: Path) -> Path:
    """Kaggle sends a large file zipped, which the workflow reads as it is."""
    from kaggle import api

    wanted.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=".partial.", dir=wanted.parent) as folder:
        api.competition_download_file(COMPETITION, wanted.name, folder, quiet=True)
        (arrived,) = Path(folder).iterdir()
        final = Path(f"{wanted}.zip") if arrived.suffix == ".zip" else wanted
        if not final.exists():
            arrived.rename(final)
    return final


def download() -> None:
    """Fetch what is missing. A file that is there, plain or zipped, is left alone."""
    for wanted in map(Path, KAGGLE_FILES):
        if wanted.exists() or Path(f"{wanted}.zip").exists():
            log.info("%s is there already.", wanted)
            continue
        if find_spec("kaggle") is None:
            raise BlendrecError(
                "Downloading needs Kaggle's client. Install the kaggle extra: run "
                'pip install ".[kaggle]" in the blendrec checkout.'
            )
        try:
            log.info("Fetched %s.", _fetch(wanted))
        except (OSError, ValueError) as error:  # The errors of `requests` are OSErrors.
            raise BlendrecError(
                f"Kaggle did not send {wanted.name}: {error}\nSign in with `kaggle auth login` "
                "or set KAGGLE_API_TOKEN, and accept the rules at "
                f"https://www.kaggle.com/competitions/{COMPETITION}/rules."
            ) from None
