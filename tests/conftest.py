import os
from pathlib import Path

import pytest
from hypothesis import settings

from blendrec.families import TABLES

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def forget_own_families():
    yield
    for table in TABLES.values():
        for name in [name for name, entry in table.items() if entry.is_own]:
            del table[name]


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets; a test that asks for it is skipped without one."""
    if not os.environ.get("BLENDREC_DATA"):
        pytest.skip("BLENDREC_DATA is not set")
    return Path(os.environ["BLENDREC_DATA"]).resolve()
