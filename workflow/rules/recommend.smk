step_rule(
    plan.save_model, "model", tables(), members_held, threaded=True, published="results/model"
)
step_rule(
    plan.recommend_items,
    "recommendations",
    members_held,
    lists,
    threaded=True,
    published="results/recommendations.csv",
)
step_rule(
    plan.find_similar_items,
    "similar_items",
    members_held,
    lists,
    published="results/similar_items.csv",
)
