import weakref

import blendrec
from blendrec.models.predictor import Predictor
from blendrec.stages.base import BuiltStage
from blendrec.synthetic import synthetic_ratings

RATINGS = synthetic_ratings(60, 30, 700)
SHORT = {name: {"iterations": 5} for name in ("pattern_ordinal", "pattern_gaussian")}


def test_members_and_splits_share_the_stages_that_they_can(monkeypatch):
    built, build = [], BuiltStage.build
    monkeypatch.setattr(
        BuiltStage, "build", lambda x, data: built.append(x.stage) or build(x, data)
    )
    blendrec.fit(RATINGS[:600], {"models": SHORT})
    assert sorted(built) == ["pattern"] * 2 + ["similarity"] * 2
    built.clear()
    blendrec.fit(RATINGS[:600], {"models": SHORT}, rated_queries=RATINGS[600:])
    assert sorted(built) == ["pattern"] + ["similarity"] * 2


def test_a_fit_holds_no_model_of_an_earlier_split(monkeypatch):
    made, held, fit = [], [], Predictor.fit

    def watched(*arguments):
        held.append(sum(own() is not None for own in made))
        made.append(weakref.ref(model := fit(*arguments)))
        return model

    monkeypatch.setattr(Predictor, "fit", watched)
    blendrec.fit(RATINGS, {"blend": {"members": ["biases"], "fit_on": "folds"}})
    assert held == [0] * 6
