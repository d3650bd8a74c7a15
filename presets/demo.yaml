# Synthetic ratings from `python -m blendrec.synthetic data`, and short chains.
data:
  ratings: data/synthetic_ratings.csv
  queries: data/synthetic_queries.csv
split: {folds: 3}
models:
  pattern_ordinal: {iterations: 100}
  pattern_gaussian: {iterations: 100}
