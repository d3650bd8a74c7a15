# The lowest error on ratings, for about ten times the default's CPU. docs/method.md has its scores.
# Most of the gain is from hints: models that fit differently leave different residuals to learn from.
models:
  # Two more chains on a richer pattern.
  rich_ordinal:
    family: bfm
    iterations: 500
    seed: 2
    pattern: &rich {directions: 256, epochs: 60}
    pattern_priors: true
    pair_features: true
    noise_scales: true
    user_cutpoints: true
  rich_gaussian: &hinting
    family: bfm
    likelihood: gaussian
    iterations: 250
    seed: 3
    pattern: *rich
    pattern_priors: true
    pair_features: true
    noise_scales: true
    neighbours: true
    time_features: false

  # Each is worse alone, and is here for what it leaves unexplained.
  tempered: {<<: *hinting, seed: 4, pattern: {}, power: 0.75}
  priors_only: &short
    {family: bfm, likelihood: gaussian, iterations: 120, seed: 5, neighbours: true, pattern_priors: true}
  low_rank: {<<: *short, seed: 6, rank: 3, pair_features: true}
  implicit: {<<: *short, seed: 7, pattern_priors: false, implicit: [user, item]}

blend:
  members: [pattern_ordinal, pattern_gaussian, item_neighbours, biases,
            rich_ordinal, rich_gaussian, tempered, priors_only, low_rank, implicit]
  # So many weights need more rows than the holdout has, which is then left to score them.
  fit_on: inner_folds
