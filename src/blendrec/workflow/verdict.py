"""What must be known of the user's files to plan: their traits, and whether the queries are rated.

It decides which jobs there are, so it cannot be a job. It is kept beside Snakemake's notes.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from blendrec.config import DataSettings
from blendrec.reading.traits import Traits
from blendrec.storage.files import read_json, write_json
from blendrec.workflow.fingerprint import code_hash
from blendrec.workflow.inputs import contents
from blendrec.workflow.places import NOTES
lazy from blendrec.data.resemblance import judge_queries
lazy from blendrec.reading.feedback import look_at
lazy from blendrec.reading.pairs import is_kaggle_layout, read_pairs
lazy from blendrec.reading.ratings import read_ratings


def _kept(name: str, given: list[str], work_out: Callable[[], Any]) -> Any:
    """A JSON value that is worked out again only when `given` or the code changes."""
    path, given = NOTES / f"{name}.json", [*given, code_hash(__name__)]
    with suppress(FileNotFoundError):
        if (kept := read_json(path))["given"] == given:
            return kept["found"]
    found = work_out()
    write_json({"given": given, "found": found}, path)
    return found


def traits(ratings: str, data: DataSettings) -> Traits:
    def look() -> Traits:
        return look_at(ratings, data.format, data.feedback)

    given = [*contents([ratings]), data.format.digest(), data.feedback]
    return Traits(*_kept("traits", given, look))


def _judge(queries: str, ratings: str, data: DataSettings) -> tuple[bool, str]:
    """Only a competition's sample may count as rated, and only then are both files read."""
    if not is_kaggle_layout(queries, data.queries_format):
        return False, "they are no Kaggle sample submission"
    read = read_ratings(ratings, data.format, data.feedback)
    pairs = read_pairs(queries, data.queries_format, read.conventions).pairs
    return judge_queries(pairs, read.ratings)


def verdict(queries: str, ratings: str, data: DataSettings) -> tuple[bool, str]:
    """Whether they count as rated, and a message that says why."""
    given = [*contents([queries, ratings]), data.format.digest(), data.queries_format.digest()]
    rated, reason = _kept("queries", given, lambda: _judge(queries, ratings, data))
    message = (
        f"The queries count as {'pairs that were really rated' if rated else 'candidates'}: "
        f"{reason}. If they are not, set `data.queries_are_rated: {str(not rated).lower()}`."
    )
    return rated, message
