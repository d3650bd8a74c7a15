"""The table of ranker families. `shared/` has what several use; `similar/` finds similar items."""

from blendrec.runtime.registry import Entry

RANKERS = {
    "trending": Entry("blendrec.rankers.trending:Trending", threaded=False),
    "ease": Entry("blendrec.rankers.ease:NormalisedEase"),
    "graph": Entry("blendrec.rankers.graph:GraphFilter"),
    "walk": Entry("blendrec.rankers.walk:Walk"),
    "neighbours": Entry("blendrec.rankers.neighbours:UserNeighbours", threaded=False),
    "ials": Entry("blendrec.rankers.ials:ImplicitALS"),
    "next_item": Entry("blendrec.rankers.next_item:NextItem"),
    "transitions": Entry("blendrec.rankers.transitions:Transitions"),
    "own": Entry("blendrec.rankers.own:OwnPurchases", threaded=False),
    "content": Entry("blendrec.rankers.content:Content", threaded=False),
}
