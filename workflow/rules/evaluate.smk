step_rule(plan.write_leaderboard, "leaderboard", tables(), table="results/leaderboard.csv")
step_rule(plan.cross_validate, "cv", tables(), table="results/cv.csv")
