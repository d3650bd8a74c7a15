"""Savers are interrupted, or race each other, while another process keeps loading."""

import os
import random
import shutil
import signal
import time
from itertools import cycle, islice

import pytest
from watching import FORK, content_of, watching

import blendrec

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


@pytest.fixture(scope="module")
def models(ratings):
    return [blendrec.fit(ratings[:n], {"blend": {"members": ["biases"]}}) for n in (900, 1000)]


def keep_saving(models, folder, started, times):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        started.send(True)
        for model in islice(cycle(models), times):
            model.save(folder)
    except KeyboardInterrupt:
        os._exit(130)


def start_saver(models, folder, times):
    waiting, started = FORK.Pipe(duplex=False)
    saver = FORK.Process(target=keep_saving, args=(models, folder, started, times))
    saver.start()
    waiting.recv()
    return saver


def interrupt_saver(models, folder, chance):
    """Now and then it has time for several saves, however busy the machine is."""
    saver = start_saver(models, folder, times=100)
    time.sleep(chance.uniform(0, 0.03) if chance.random() < 0.95 else 0.3)
    os.kill(saver.pid, chance.choice([signal.SIGINT, signal.SIGKILL]))
    saver.join()
    return saver.exitcode


def test_300_interrupted_saves_never_leave_a_reader_without_a_model(models, tmp_path):
    chance = random.Random(0)
    models[0].save(tmp_path)
    with watching(tmp_path) as found:
        endings = {interrupt_saver(models, tmp_path, chance) for _ in range(300)}
    assert endings >= {130, -signal.SIGKILL}
    assert found.keys() == {content_of(model) for model in models}
    models[0].save(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blendrec.npz", "model.json"]


def test_interrupted_saves_over_format_1_never_leave_a_reader_without_a_model(
    models, old, tmp_path
):
    chance = random.Random(0)
    whole = {content_of(model) for model in (*models, blendrec.load(old))}
    for attempt in range(20):
        folder = shutil.copytree(old, tmp_path / str(attempt))
        with watching(folder) as found:
            interrupt_saver(models, folder, chance)
        assert {*found, content_of(blendrec.load(folder))} <= whole
        models[0].save(folder)
        assert len(list(folder.iterdir())) == 2


def test_savers_at_once_all_succeed(models, old, tmp_path):
    folder = shutil.copytree(old, tmp_path / "model")
    with watching(folder) as found:
        savers = [start_saver([model], folder, times=60) for model in models]
        for saver in savers:
            saver.join()
    assert [saver.exitcode for saver in savers] == [0, 0]
    assert found.keys() - {content_of(blendrec.load(old))} <= set(map(content_of, models))
    assert found and len(list(folder.iterdir())) == 2
