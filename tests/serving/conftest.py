from zipfile import ZipFile

import pytest
import released
from every_family import SHORT_CHAINS

import blendrec
from blendrec.synthetic import synthetic_ratings


@pytest.fixture(scope="session")
def ratings():
    """With integer ids, as a notebook would have them."""
    return synthetic_ratings(150, 120, 3000).astype({"user": int, "item": int})


@pytest.fixture(scope="session")
def model(ratings):
    """The default blend. EASE covers only part of the catalogue, as it does on large data."""
    return blendrec.fit(ratings, {"models": SHORT_CHAINS, "rankers": {"ease": {"head": 40}}})


@pytest.fixture(scope="session")
def saved(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp('it\'s "saved"') / "model"
    model.save(folder)
    return folder


@pytest.fixture
def old(tmp_path):
    """A model in format 1."""
    with ZipFile(released.FOLDER / "0.1.0.zip") as archive:
        archive.extractall(tmp_path / "released")
    return tmp_path / "released/default/model"
