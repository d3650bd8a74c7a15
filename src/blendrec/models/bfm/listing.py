"""From a fit's users and items to all that the tables list."""

import numpy as np

from blendrec.arrays import Floats
from blendrec.models.bfm.forecast import Forecaster
from blendrec.models.bfm.long_tail import LongTail
from blendrec.models.bfm.looks import Looks
from blendrec.models.bfm.strangers import Strangers
from blendrec.ratings import Ratings
from blendrec.stages.features.stage import Features


def _leanings(imagined: Forecaster) -> tuple[Floats, Floats]:
    """What each listed id's features add to a rating with a partner who has none."""
    users, items = (np.arange(len(side.terms)) for side in (imagined.users, imagined.items))
    by_user = imagined.of(users, np.full_like(users, items[-1])).mean
    by_item = imagined.of(np.full_like(items, users[-1]), items).mean
    return by_user - by_user[-1], by_item - by_item[-1]


def with_looks(
    found: Forecaster, strangers: Strangers, tables: Features, train: Ratings
) -> tuple[Forecaster, Strangers, Looks]:
    """A forecaster of every listed id, the strangers that remain, and the items' looks."""
    users = Looks.of(tables.users, train.user_counts / len(train), ~strangers.users)
    tail = LongTail(found, tables.items, ~strangers.items, train)
    items = tail.looks(tail.share)
    cuts, personal = found.cuts, len(found.cuts) > 1
    if personal:
        usual = np.average(cuts[users.rows], axis=0, weights=users.weights).astype(np.float32)
        cuts = np.tile(usual, (len(tables.users.directions), 1))
    imagined = found._replace(
        users=users.imagined_posterior(found.users),
        items=items.imagined_posterior(found.items),
        cuts=cuts,
    )
    telling = users.telling(found.users), items.telling(found.items)
    strangers = strangers.described(train, telling, _leanings(imagined))
    listed = found._replace(
        users=users.restored_posterior(imagined.users, found.users),
        items=items.restored_posterior(imagined.items, found.items),
        cuts=users.restored(cuts, found.cuts) if personal else cuts,
    )
    return tail.by_user(listed), strangers, items
