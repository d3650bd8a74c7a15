"""A recommender on disk: `schema` says what is kept, and `folder` keeps it whole."""

from blendrec.serving.saved.folder import read_tree, write_tree
from blendrec.serving.saved.schema import Parts, from_tree, to_tree
from blendrec.storage.files import PathLike

__all__ = ["Parts", "read", "write"]


def write(parts: Parts, folder: PathLike) -> None:
    write_tree(to_tree(parts), folder)


def read(folder: PathLike) -> Parts:
    return from_tree(read_tree(folder))
