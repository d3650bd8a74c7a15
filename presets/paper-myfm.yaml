# The paper, with its eight Bayesian rows on the library that it used. This takes hours.
extends: paper
models:
  bfm: &myfm {family: myfm, rank: 50, iterations: 500}
  bfm_iu: *myfm
  bfm_ii: *myfm
  bfm_iu_ii: *myfm
  probit: *myfm
  probit_iu: *myfm
  probit_ii: *myfm
  probit_iu_ii: *myfm
