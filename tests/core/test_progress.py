from types import SimpleNamespace

from blendrec.runtime import progress


def test_the_eta_leaves_out_a_slow_first_step(monkeypatch, caplog):
    clock = iter([0, *range(60, 100, 5)])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=clock.__next__))
    caplog.set_level("INFO", "blendrec")
    assert list(progress.Progress("m").steps(7)) == list(range(7))
    assert caplog.messages == ["m: 3/7, ETA 0:20", "m: 5/7, ETA 0:10"]
