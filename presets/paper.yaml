# The paper's models and its 13-member blend. The target `paper` writes its Table 1 and Figure 1.
# docs/paper.md says where these settings differ from its text. Numbers in brackets are its rows.
data:
  queries_are_rated: false # The paper's models see the training ratings alone.

models:
  biases: null
  pattern_ordinal: null
  pattern_gaussian: null
  item_neighbours: null

  item_30: {family: knn, axis: item, k: 30} # (1)
  item_60: {family: knn, axis: item, k: 60}
  item_all: {family: knn, axis: item, k: all} # (2)
  item_plain_30: {family: knn, axis: item, weighting: none, k: 30} # (3)
  item_plain_all: {family: knn, axis: item, weighting: none, k: all} # (4)
  item_sigra: {family: knn, axis: item, measure: sigra, k: all} # (6)
  user_all: {family: knn, axis: user, k: all}
  both_cosine: {family: knn, axis: both, measure: cosine, k: 30} # (7)
  both_all: {family: knn, axis: both, k: all}
  both_30: {family: knn, axis: both, k: 30, user_weight: 0.06, zscore: true} # (5)
  both_60: {family: knn, axis: both, k: 60, user_weight: 0.06, zscore: true}
  scsr: {family: scsr, samples: 15, iterations: 15, alpha: 0.5, epsilon: 0.1}

  als: &als {family: als, rank: 3, epochs: 20, regularisation: 10, biases: false, normalise: item}
  svd: &svd {family: svd, rank: 5}
  funksvd: &funksvd {family: funksvd, rank: 3, learning_rate: 0.001, regularisation: 0.005}

  bfm: &bfm {family: bfm, likelihood: gaussian, implicit: [], rank: 50, iterations: 300} # (8)
  bfm_iu: {<<: *bfm, implicit: [user]} # (9)
  bfm_ii: {<<: *bfm, implicit: [item]} # (10)
  bfm_iu_ii: {<<: *bfm, implicit: [user, item]} # (11)
  probit: &probit {<<: *bfm, likelihood: probit} # (12)
  probit_iu: {<<: *probit, implicit: [user]} # (13)
  probit_ii: {<<: *probit, implicit: [item]} # (14)
  probit_iu_ii: {<<: *probit, implicit: [user, item]} # (15)

  deeprec: {family: deeprec, layers: [512, 128, 1024], dropout: 0.2, refeeds: 2, epochs: 20} # (16)
  lightgcn: {family: lightgcn, rank: 64, layers: 4, epochs: 100}

  svd_rank: {<<: *svd, grid: &ranks {rank: [2, 3, 5, 7, 10, 15, 20, 30, 50]}}
  als_rank: {<<: *als, grid: *ranks}
  funksvd_rank: {<<: *funksvd, grid: *ranks}
  bfm_rank: {<<: *bfm, grid: *ranks}

# Only Figure 1 fits these.
paper:
  sweep: [svd_rank, als_rank, funksvd_rank, bfm_rank]

blend:
  method: linear
  members: [bfm, bfm_iu, bfm_ii, bfm_iu_ii, probit, probit_iu, probit_ii, probit_iu_ii,
            item_30, item_all, item_plain_30, item_plain_all, both_30]

compare:
  methods: [linear, ridge, lasso, mlp, xgboost, forest]
  subsets:
    5+15: [both_30, probit_iu_ii]
    5+6+7+15: [both_30, item_sigra, both_cosine, probit_iu_ii]
    15+1-5: [probit_iu_ii, item_30, item_all, item_plain_30, item_plain_all, both_30]
    5+15+16: [both_30, probit_iu_ii, deeprec]
    15+1-7: [probit_iu_ii, item_30, item_all, item_plain_30, item_plain_all, both_30,
             item_sigra, both_cosine]
    8-15: [bfm, bfm_iu, bfm_ii, bfm_iu_ii, probit, probit_iu, probit_ii, probit_iu_ii]
