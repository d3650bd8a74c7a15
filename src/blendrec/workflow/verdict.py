"""What `data.queries_are_rated: auto` makes of the queries.

It decides which jobs there are, so it cannot be a job. It is kept beside Snakemake's notes.
"""

from contextlib import suppress
from pathlib import Path

from blendrec.config import DataSettings
from blendrec.storage.files import read_json, write_json
from blendrec.workflow.fingerprint import code_hash
from blendrec.workflow.inputs import contents

KEPT = Path(".snakemake/blendrec/queries.json")


def _judge(queries: str, ratings: str, data: DataSettings) -> tuple[bool, str]:
    """Only a competition's sample may count as rated, and only then are both files read."""
    from blendrec.data.resemblance import judge_queries
    from blendrec.reading.pairs import is_kaggle_layout, read_pairs
    from blendrec.reading.ratings import read_ratings

    if not is_kaggle_layout(queries, data.queries_format):
        return False, "they are no Kaggle sample submission"
    read = read_ratings(ratings, data.format)
    pairs = read_pairs(queries, data.queries_format, read.conventions).pairs
    return judge_queries(pairs, read.ratings)


def verdict(queries: str, ratings: str, data: DataSettings) -> tuple[bool, str]:
    """Whether they count as rated, and a message that says why."""
    given = contents([queries, ratings])
    given += [data.format.digest(), data.queries_format.digest(), code_hash(__name__)]
    with suppress(FileNotFoundError):
        if (kept := read_json(KEPT))["given"] == given:
            return kept["rated"], kept["message"]
    rated, reason = _judge(queries, ratings, data)
    message = (
        f"The queries count as {'pairs that were really rated' if rated else 'candidates'}: "
        f"{reason}. If they are not, set `data.queries_are_rated: {str(not rated).lower()}`."
    )
    write_json({"given": given, "rated": rated, "message": message}, KEPT)
    return rated, message
