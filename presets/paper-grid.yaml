# The paper's search over 162 neighbourhood models. Ask for results/leaderboard.csv.
extends: paper
models:
  knn:
    family: knn
    grid:
      - axis: &axes [item, user, both]
        k: &neighbours [1, 3, 6, 10, 30, all]
        measure: [pcc, cosine]
        weighting: [none, normal, significance, sigmoid]
      - {axis: *axes, k: *neighbours, measure: [sigra]}
evaluate: {leaderboard: [knn], cv: [knn]}
compare: {candidates: [knn]}
# Every leaderboard has a blend. This one needs no Bayesian fit.
blend: {members: [item_30, item_all, item_plain_30, item_plain_all, both_30]}
