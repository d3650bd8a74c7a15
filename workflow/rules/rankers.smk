step_rule(
    plan.index_events,
    "events/{split}",
    tables(),
    histories=directory("results/events/{split}/histories"),
    held_out=directory("results/events/{split}/held_out"),
)

for family, entry in RANKERS.items():
    step_rule(
        plan.fit_ranker,
        "rankers/{ranker}/{split}",
        tables(),
        ranker_fitted,
        name=f"rank_{family}",
        only={"ranker": one_of(x for x, own in settings.rankers.items() if own.family == family)},
        threaded=entry.threaded,
        environment=entry.environment,
        fitted=directory("results/rankers/{ranker}/{split}"),
    )

step_rule(
    plan.gather_examples,
    "lists/examples/{split}",
    rankers_held,
    examples,
    threaded=True,
    folder=directory("results/lists/examples/{split}"),
)
step_rule(
    plan.fit_list_blend,
    "lists/blend/{split}",
    examples,
    only={"split": "ranking|test"},
    fitted=directory("results/lists/blend/{split}"),
)
step_rule(
    plan.score_ranking,
    "ranking",
    tables(),
    members_held,
    lists,
    threaded=True,
    table="results/ranking.csv",
    differences="results/ranking_differences.csv",
    summary="results/lists/scores.json",
)
