"""A submission that follows a competition's sample."""

import numpy as np
import pytest

from blendrec.errors import BlendrecError
from blendrec.reading.conventions import UNKNOWN
from blendrec.reading.options import DEFAULTS
from blendrec.reading.sample import read_sample
from blendrec.storage.submission import Submission

QUERIES = "ID,user_id,item_id\n07,1,10\n8,2,20\n9,1,10\n"


@pytest.fixture
def submit(save, tmp_path):
    """The queries are predicted as 1.5, 2.5 and 3.5."""

    def submit(sample, queries=QUERIES):
        files = save(sample, "sample.csv"), DEFAULTS, save(queries, "queries.csv"), DEFAULTS
        cells, header, place, rows = read_sample(*files, UNKNOWN)
        Submission(cells, np.float32([1.5, 2.5, 3.5])[rows], header, place).save(tmp_path / "s.csv")
        return (tmp_path / "s.csv").read_text()

    return submit


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("ID,rating\n9,0\n07,0\n8,0\n", "ID,rating\n9,3.5\n07,1.5\n8,2.5\n"),
        ("\ufeffSample\r\nID;rating\r\n9;3,5\r\n;\r\n07;3,5\r\n", "ID,rating\n9,3.5\n07,1.5\n"),
        ("id,Target\n9,\n8,\n", "id,Target\n9,3.5\n8,2.5\n"),
        ("Predicted,RowId\n0,9\n0,8\n", "Predicted,RowId\n3.5,9\n2.5,8\n"),
        (",ID,rating,,\n0,9,0,,\n1,8,0,,\n", "ID,rating\n9,3.5\n8,2.5\n"),
        ("9,0\n8,0\n", "9,3.5\n8,2.5\n"),
        ('ID,rating,Usage\n9,0,"a, b"\n8,0,c\n', 'ID,rating,Usage\n9,3.5,"a, b"\n8,2.5,c\n'),
        (
            "item,user,score\n20,2,0\n10,1,0\n10,1,0\n",
            "item,user,score\n20,2,2.5\n10,1,1.5\n10,1,3.5\n",
        ),
        ("Id,Prediction\n2_20,3\n1_10,3\n", "Id,Prediction\n2_20,2.5\n1_10,1.5\n"),
    ],
)
def test_its_header_ids_and_order_are_copied(submit, sample, expected):
    assert submit(sample) == expected


@pytest.mark.parametrize("name", ["pair", "test_id", "index", ""])
def test_the_ids_may_have_any_name_that_both_files_use(submit, name):
    queries = QUERIES.replace("ID", name)
    assert submit(f"{name},rating\n9,0\n8,0\n", queries) == f"{name},rating\n9,3.5\n8,2.5\n"


def test_ids_that_look_like_pairs_are_joined_as_ids_if_the_queries_have_them(submit):
    queries = "ID,user,item\n0_1,1,10\n0_2,2,20\n1_10,3,30\n"
    assert submit("ID,rating\n1_10,0\n0_1,0\n", queries) == "ID,rating\n1_10,3.5\n0_1,1.5\n"


@pytest.mark.parametrize(
    ("sample", "queries", "message"),
    [
        ("ID,rating\n8,0\n7,0\n", QUERIES, "line 3: the id '7' is not among the queries.*'07'"),
        ("ID,rating\n8,0\n", "user,item\n1,10\n", "go by 'ID', and the queries have no such"),
        ("ID,rating\n8,0\n", QUERIES.replace("9,", "8,"), "empty or repeat"),
        ("user,item,rating\n2,20,0\n2,20,0\n", QUERIES, "user '2' and item '20'.*not as often"),
        ("user_id,rating\n8,0\n9,0\n", QUERIES, "go by 'user_id', and the queries have no such"),
        ("ID,a,b\n8,0,0\n", QUERIES, "which column is the prediction"),
        ("ID\n8\n9\n", QUERIES, "which column is the prediction"),
    ],
)
def test_a_sample_that_does_not_fit_is_refused(submit, sample, queries, message):
    with pytest.raises(BlendrecError, match=message):
        submit(sample, queries)
