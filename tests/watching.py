"""A live product: another process, which keeps reading results while a test replaces them."""

import hashlib
import multiprocessing
import time
from collections import Counter
from contextlib import contextmanager

import blendrec
from blendrec.storage import store

FORK = multiprocessing.get_context("fork")


def content_of(model):
    """A hash of everything in a recommender."""
    text, arrays = store.encode(store.to_tree(model))
    return hashlib.sha256(text + b"".join(own.tobytes() for own in arrays.values())).hexdigest()


def version_of(path):
    if path.suffix == ".csv":
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return content_of(blendrec.load(path))


def _keep_reading(paths, pause, stop, answer):
    found = Counter()
    while not stop.is_set():
        for path in paths:
            try:
                found[version_of(path)] += 1
            except Exception as error:
                found[repr(error)] += 1
        time.sleep(pause)
    answer.send(found)


@contextmanager
def watching(*paths, pause=0):
    """Yields a counter, which afterwards holds each version that was read, and each error."""
    found, stop = Counter(), FORK.Event()
    question, answer = FORK.Pipe(duplex=False)
    reader = FORK.Process(target=_keep_reading, args=(paths, pause, stop, answer))
    reader.start()
    try:
        yield found
    finally:
        stop.set()
        found.update(question.recv())
        reader.join()
