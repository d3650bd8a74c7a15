"""`make demo`: the workflow on synthetic ratings, without touching anyone's data or results."""

import contextlib
import filecmp
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from blendrec.config import preset
from blendrec.parallel import usable_cores
from blendrec.storage.files import atomic, read_json
from blendrec.workflow.fingerprint import file_hash
from blendrec.workflow.launch import run_workflow


def is_free(folder: Path, made: Path) -> bool:
    """Whether all that the demo would replace in `folder` came from the demo's data in `made`."""
    for new in made.iterdir():
        old = folder / "data" / new.name
        if old.exists() and not filecmp.cmp(old, new, shallow=False):
            return False
    record = folder / "results/records/data/ratings.json"
    if record.exists():
        return file_hash(made / "synthetic_ratings.csv") in str(read_json(record)["settings"])
    kept = (x for x in folder.glob("results/**/*") if "logs" not in x.relative_to(folder).parts)
    return not any(path.is_file() for path in kept)


def main() -> int:
    with TemporaryDirectory() as made:
        command = [sys.executable, "-m", "blendrec.synthetic", made]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        folder = next((x for x in (Path(), Path("demo")) if is_free(x, Path(made))), None)
        if folder is None:
            sys.exit("results/ and demo/ both hold other work. Move or remove demo/ first.")
        for new in Path(made).iterdir():
            with atomic(folder / "data" / new.name) as partial:
                shutil.copyfile(new, partial)
    if folder.name:
        print("data/ or results/ holds other work, so the demo runs in demo/.")
    print("The demo's ratings are synthetic: they describe no one.", flush=True)
    with contextlib.chdir(folder):
        status = run_workflow(preset("demo"), Path(), usable_cores(), ["all"])
    if not status:
        print(f"Wrote {folder / 'results/submission.csv'}, from synthetic data.")
    return status


if __name__ == "__main__":
    sys.exit(main())
