"""Time every family and interface against its fastest peer, and update the table in the docs."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import described, families, interfaces, table
from benchmarks.bench import Bench
from blendrec.errors import BlendrecError

CASES = {case.__name__: case for case in families.CASES + interfaces.CASES + described.CASES}
ON_REQUEST = {"fold_in_large"}
PEERS = (
    "myfm",
    "cmfrec",
    "lenskit",
    "scikit-surprise",
    "implicit",
    "scikit-learn",
    "torch-geometric",
)


def main() -> None:
    parser = table.parser("python -m benchmarks", __doc__, CASES)
    peers = "the interpreter that has benchmarks/requirements.txt; default: this one"
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help=peers)
    parser.add_argument("--full-myfm", action="store_true", help="run all its 500 iterations")
    parser.add_argument("--rank", type=int, default=24, help="of ours in `target`")
    parser.add_argument("--iterations", type=int, default=100, help="of ours in `target`")
    options = parser.parse_args()
    if Path(options.peers).exists():
        options.peers = Path(options.peers).absolute()
    chosen = options.cases or [name for name in CASES if name not in ON_REQUEST]
    machine = f"{table.machine()}. Peers: {table.versions(options.peers, *PEERS)}"
    with TemporaryDirectory() as scratch:
        table.run("benchmarks", CASES, chosen, Bench(Path(scratch), options), options, machine)


if __name__ == "__main__":
    try:
        main()
    except (BlendrecError, OSError) as error:
        sys.exit(str(error))
