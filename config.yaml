# Override any of this with `--configfile FILE`. Mappings merge, and lists replace.
# docs/configuration.md has every key.

data:
  ratings: data/data_train.csv
  # ratings, or events: clicks, purchases, plays. auto is events if no column is the rating.
  feedback: auto
  # The pairs to predict; null for none.
  queries: data/sampleSubmission.csv
  # A competition's sample submission, whose header, row ids and order the submission copies.
  sample: null
  # True ratings or events, which are only scored.
  test: null
  # true only if every query pair was really rated, and just its value is withheld.
  # auto is true for a Kaggle sample submission that looks like the ratings, and says what it chose.
  queries_are_rated: auto
  # Files of further user-item pairs without ratings, such as a wishlist.
  interactions: []
  # Tables of items and of users, a file or a list of each: titles, and any columns as features.
  items: null
  users: null

split:
  # random, user (the same share of each user), time (the latest), last (each user's last), or file
  # (with `file:`). auto scores ratings on a random share, and lists on the future if there are times.
  method: auto
  holdout: 0.2
  # The share of the latest events that is one period for lists.
  period: 0.1
  seed: 42
  folds: 5

# Your own families and rankers, as in `offsets: my_models.py:Offsets`.
families: {}

# A name, a family, and that family's settings. Set a name to null to drop it.
models:
  biases:
    family: baseline
  # Ordered probit where ratings have a few levels, and gaussian otherwise.
  pattern_ordinal:
    family: bfm
    likelihood: auto
    iterations: 400
    pattern_priors: true
    pair_features: true
    noise_scales: true
    user_cutpoints: true
    neighbours: true
  pattern_gaussian:
    family: bfm
    likelihood: gaussian
    iterations: 250
    seed: 1
    pattern_priors: true
    pair_features: true
    noise_scales: true
    # One member that ignores the date steadies the blend on queries that mean now.
    time_features: false
  item_neighbours:
    family: knn
    axis: item
    k: 30

blend:
  members: [pattern_ordinal, pattern_gaussian, item_neighbours, biases]
  # varying lets the weights depend on support and uncertainty; linear is the paper's.
  method: varying
  # folds fits the weights on out-of-fold predictions: more rows, for a fit per fold.
  fit_on: holdout

# What makes lists, as under `models`. One that needs times, features or repeats is used if it has them.
rankers:
  trending: {family: trending}
  ease: {family: ease}
  fresh_ease: {family: ease, fresh: 1}
  graph: {family: graph}
  neighbours: {family: neighbours}
  ials: {family: ials}
  next_item: {family: next_item}
  transitions: {family: transitions}
  own: {family: own}
  content: {family: content}

recommend:
  n: 10
  # The rankers to blend. auto is each that suits the data, except those of a grid.
  members: auto
  # true lets a list hold what the user has had before, as a grocer's would.
  repeats: false
  # chance: of picking the item and liking it. rating: the predicted rating alone.
  order: chance

# The budget of each model or ranker that has a `search`.
tune:
  trials: 30

report:
  # false leaves cross-validation out of report.html, which saves a fit per fold.
  cv: true

# The most cores that one job takes.
threads: 8
