"""BLAS under overlapping blocks and forks, and jobs on one thread and on two."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import scipy.linalg  # noqa: F401  (so that its BLAS is among those counted)
from project import Project
from threadpoolctl import OpenBLASController, threadpool_info, threadpool_limits

from blendrec import parallel
from blendrec.runtime import blas
from blendrec.storage.files import read_json
from blendrec.synthetic import write_synthetic

needs_two_cores = pytest.mark.skipif(parallel.usable_cores() < 2, reason="needs two cores")


def blas_threads():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


@pytest.fixture
def three_threads():
    with threadpool_limits(3, user_api="blas"):
        OpenBLASController.clear_controlling_thread()
        yield


@contextmanager
def request():
    """Opens a block on a thread that outlives it, and gives a function that closes it."""
    block = parallel.threads()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(block.__enter__).result()
        yield lambda: thread.submit(block.__exit__, None, None, None).result()


def test_the_last_block_to_leave_restores_blas(three_threads):
    with request() as end_first, request() as end_second:
        end_first()
        meanwhile = blas_threads()
        end_second()
        assert (meanwhile, blas_threads()) == ({1}, {3})
        with threadpool_limits(2, user_api="blas"):
            assert blas_threads() == {2}


def test_nested_blocks_and_errors_restore_blas(three_threads):
    with pytest.raises(KeyError), parallel.threads():
        with parallel.threads(1):
            pass
        assert blas_threads() == {1}
        raise KeyError
    assert blas_threads() == {3}


def test_a_fork_keeps_its_own_block_and_no_other(three_threads):
    with request() as end:
        with parallel.threads():
            child = os.fork()
            inside = blas_threads()
        if not child:
            os._exit(0 if (inside, blas_threads()) == ({1}, {3}) else 1)
        end()
    assert os.waitpid(child, 0)[1] == 0


class PerThreadLibrary(threading.local):
    num_threads = 3

    def set_num_threads(self, count):
        self.num_threads = count


@needs_two_cores
def test_a_count_that_each_thread_has_is_set_on_each(monkeypatch):
    library, together = PerThreadLibrary(), threading.Barrier(2, timeout=30)
    monkeypatch.setattr(blas, "_libraries", lambda: blas.Libraries([], [library]))
    monkeypatch.setattr(parallel, "_pool", parallel._pool.__wrapped__)

    def work(start, stop):
        together.wait()
        return library.num_threads

    with request() as end:
        with parallel.threads(2):
            counts = parallel.run(work, [0, 1, 2])
        after = library.num_threads
        end()
    assert (counts, after) == ([1, 1], 3)


@needs_two_cores
def test_jobs_on_one_thread_and_on_two_give_the_same_bytes(tmp_path):
    """With enough ratings for each kernel's rows to be cut into several parts."""
    brief = {"iterations": 6}
    config = {"models": {"pattern_ordinal": brief, "pattern_gaussian": brief}, "threads": 2}
    submissions = []
    for threads, cores in (1, 1), (2, 4):
        folder = tmp_path / str(threads)
        write_synthetic(folder / "data", users=1000, items=200, ratings=40_000, queries=2000)
        project = Project(folder, config)
        project.run("results/submission.csv", cores=cores)
        records = [*project.results.glob("records/models/pattern_*/*.json")]
        records += project.results.glob("records/stages/similarity/*/*.json")
        assert {read_json(path)["threads"] for path in records} == {threads}
        submissions.append((project.results / "submission.csv").read_bytes())
    assert submissions[0] == submissions[1]
