"""Running the chain, from the training ratings to its averages."""

from typing import NamedTuple

from blendrec.models.base import Context
from blendrec.models.bfm.average import Average
from blendrec.models.bfm.chain import Chain
from blendrec.models.bfm.covariates import Covariates
from blendrec.models.bfm.inputs import RowFeatures, Scale, observe, side_basis
from blendrec.models.bfm.params import BFMParams
from blendrec.models.bfm.sweep import Layout
from blendrec.ratings import Ratings
from blendrec.runtime.progress import Progress


class Start(NamedTuple):
    chain: Chain
    scale: Scale
    user_features: RowFeatures
    covariates: Covariates


def start_chain(params: BFMParams, train: Ratings, context: Context) -> Start:
    pattern, tables = context.stages.get("pattern"), context.stages.get("features")
    users, items = (tables.users, tables.items) if tables else (None, None)
    scale = Scale(train.mean, train.spread, params.levels(train))
    user_features, user_basis = side_basis(params, "user", train, pattern, users)
    _, item_basis = side_basis(params, "item", train, pattern, items)
    covariates = Covariates.of(params, train)
    features = covariates.table(params, train.pairs(context.stages))
    gaps = max(len(scale.levels) - 2, 0) if params.user_cutpoints else 0
    layout = Layout(params.factors(train.shape), len(features), int(params.noise_scales), gaps)
    by_user = observe(train, scale, features, is_users=True)
    data = by_user, observe(train, scale, features, is_users=False)
    bases = user_basis, item_basis
    power = params.likelihood_power(train.shape)
    chain = Chain(data, bases, layout, len(scale.levels), params.warm_up(), params.seed, power)
    return Start(chain, scale, user_features, covariates)


def run_chain(start: Start, iterations: int, progress: Progress) -> Average:
    chain, average = start.chain, None
    for step in progress.steps(iterations):
        if step == chain.burn_in:
            average = Average(chain, iterations - step)
        chain.sweep()
        if average:
            average.add()
        if step % 5 == 0:
            progress.record(step, train=chain.training_error(start.scale))
    assert average
    return average
