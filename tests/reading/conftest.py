import pytest

from blendrec.errors import BlendrecError
from blendrec.reading.options import FileOptions
from blendrec.reading.ratings import read_ratings


@pytest.fixture
def save(tmp_path):
    def save(content, name="it's a file.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Read text, bytes, a path or a DataFrame with these options."""

    def read(content, reader=read_ratings, **options):
        source = save(content) if isinstance(content, str | bytes) else content
        return reader(source, FileOptions(**options))

    return read


@pytest.fixture
def rows():
    return lambda frame: list(frame.itertuples(index=False, name=None))


@pytest.fixture
def triples(read, rows):
    return lambda content, **options: rows(read(content, **options).ratings.iloc[:, :3])


@pytest.fixture
def refusal(read):
    def refusal(content, **options):
        with pytest.raises(BlendrecError) as caught:
            read(content, **options)
        return str(caught.value)

    return refusal
