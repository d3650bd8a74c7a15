"""What the package's modules import."""

import ast
import re
from pathlib import Path

import pytest

import blendrec
from blendrec.config import WORKFLOW
from blendrec.workflow import fingerprint

UNIX_ONLY = {
    "curses",
    "fcntl",
    "grp",
    "posix",
    "pty",
    "pwd",
    "resource",
    "syslog",
    "termios",
    "tty",
}


def test_no_module_needs_unix_to_be_imported():
    for path in Path(blendrec.__file__).parent.rglob("*.py"):
        statements = ast.parse(path.read_bytes()).body
        imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        eager = [node for node in imports if not node.is_lazy]
        assert not UNIX_ONLY & set(fingerprint._imported(eager, "blendrec.any")), path


@pytest.mark.parametrize(
    ("importer", "line"),
    [
        ("part/user.py", "from blendrec.part.used import x"),
        ("part/user.py", "from .used import x"),
        ("part/user.py", "from . import used"),
        ("part/user.py", "def f():\n    from ..part.used import x"),
        ("part/__init__.py", "from .used import x"),
        ("part/user.py", "if TYPE_CHECKING:\n    pass\nelse:\n    import blendrec.part.used"),
    ],
)
def test_the_code_hash_follows_every_form_of_import(importer, line, tmp_path, monkeypatch):
    hashes = set()
    for tree, used, unused in [("a", "x = 1", ""), ("b", "x = 2", ""), ("c", "x = 2", "y = 1")]:
        package = tmp_path / tree / "blendrec"
        (package / "part").mkdir(parents=True)
        for name, text in {importer: line, "part/used.py": used, "part/other.py": unused}.items():
            (package / name).write_text(text)
        monkeypatch.setattr(fingerprint, "_SOURCES", package.parent)
        monkeypatch.setattr(fingerprint, "_source", fingerprint._source.__wrapped__)
        hashes.add(fingerprint.code_hash(package / importer))
        monkeypatch.undo()
    assert len(hashes) == 2


def test_rule_files_use_only_what_snakemake_documents_of_its_workflow():
    files = [WORKFLOW / "Snakefile", *WORKFLOW.glob("workflow/rules/*.smk")]
    text = "".join(path.read_text("utf-8") for path in files)
    assert set(re.findall(r"(?<![\w./])workflow\.(\w+)", text)) == {"basedir", "cores"}
    assert re.findall(r"from (snakemake\S*) import", text) == ["snakemake.utils"]
