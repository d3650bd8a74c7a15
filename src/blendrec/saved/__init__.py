"""A recommender on disk: `schema` says what is kept, and `folder` keeps it whole."""

from blendrec.files import PathLike
from blendrec.saved.folder import read_tree, write_tree
from blendrec.saved.schema import Parts, from_tree, to_tree

__all__ = ["Parts", "read", "write"]


def write(parts: Parts, folder: PathLike) -> None:
    write_tree(to_tree(parts), folder)


def read(folder: PathLike) -> Parts:
    return from_tree(read_tree(folder))
