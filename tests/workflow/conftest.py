import pytest
from finished import small_copy


@pytest.fixture
def small(tmp_path_factory, tmp_path):
    return small_copy(tmp_path_factory, tmp_path / "work")
