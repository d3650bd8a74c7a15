# Format 2: the tree in a saved model's state.json, from Recommender down.
#
# Each record gives its keys and their types, under the class that reads it. A file holds only the
# keys. It names a family, a stage or a blender by its entry in our tables, and never a class.
#
#   array            {"@array": NAME} stands for the archive's NAME. Records may share one.
#   settings         Keys of the configuration.
#   json             A plain list or mapping.
#   named T          A mapping from names to T.
#   maybe T          T, null, or absent.
#   T in field       The class holds this key in a field of another name.
#   Model, Ranker, Stage, Blender    The record of the entry that `family`, `name` or `method` gives.
#
# Once a format is released, its keys are fixed: any change takes the next number, and a function in
# `folder.MIGRATIONS`.

serving.recommender.Recommender: {catalogue: Catalogue, ensemble: Ensemble, blend: maybe Blend,
  score: json, lister: Lister, similar: SimilarItems in similar_items, training: maybe Training,
  waiting: maybe Waiting, ready: maybe ReadyLists}
serving.catalogue.Catalogue: {users: Ids, items: Ids, titles: maybe Texts, conventions: settings,
  folded_in: flag, labels: maybe named Labels}
serving.labels.Labels: {kind: text, texts: maybe Texts, numbers: maybe array, of_items: Rows}
data.ids.Texts: &texts {utf8: array, offsets: array}
data.ids.Ids: *texts
kernels.sparse.Rows: {starts: array, columns: array, values: array, width: number}
blend.ensemble.Ensemble: {members: named Predictor, stages: named BuiltStage}
models.predictor.Predictor: {family: text, model: Model, support: Support, stage_keys: json}
models.predictor.Support: {biases: Baseline, user_counts: array, item_counts: array, low: number,
  high: number}
stages.base.BuiltStage: {name: text, stage: Stage}
blend.fitting.Blend: {method: text, members: json, low: number, high: number, error: number,
  blender: Blender, new_weights: maybe array, std_scales: maybe array, hint_shares: maybe array,
  now: maybe Blend}

# Lists
blend.lists.top.Lister: {histories: Histories, panel: Panel, blend: ListBlend, liked: maybe number,
  hit_damping: number}
data.histories.Histories: {events: Rows, lags: array, ages: array, is_latest: array, is_timed: flag}
blend.lists.panel.Panel: {rankers: named FittedRanker, popular: array, item_counts: array,
  item_ages: array, repeats: flag}
blend.lists.blend.ListBlend: {weights: json, new_weights: json, reranker: maybe Reranker}
blend.lists.reranker.Reranker: {inputs: json, roots: array, nodes: named array}
rankers.base.FittedRanker: {family: text, ranker: Ranker}
rankers.shared.links.Links: &links {links: Rows, fade: number, damping: number}
rankers.ease.NormalisedEase: *links
rankers.walk.Walk: *links
rankers.next_item.NextItem: *links
rankers.transitions.Transitions: {<<: *links, views: named Links}
rankers.graph.GraphFilter: {direct: Links, directions: array, into: array, out_of: array}
rankers.neighbours.UserNeighbours: {fans: Rows, votes: Rows, neighbours: number}
rankers.ials.ImplicitALS: {factors: array, alpha: number, usual_weight: number}
rankers.trending.Trending: {shares: array, other_spans: named array, damping: number}
rankers.own.OwnPurchases: {half_life: number, usual_weight: number, seasons: array,
  repeat_rates: array}
rankers.content.Content: {features: Rows, postings: Rows, boosts: array, fade: number}
rankers.similar.table.SimilarItems: {by_user: Rows, items: array, scores: array, support: array,
  cosine_weight: maybe number, features: maybe Rows}
serving.ready.ReadyLists: {lengths: array, columns: named array}

# Updates
serving.rows.training.Training: {rows: Log, tables: named Attributes, recipe: settings,
  value_name: maybe text, usual_value: number, latest: maybe number, clock: maybe array,
  count: number, arrived: number}
serving.rows.waiting.Waiting: {count: number, latest: maybe number, saved: maybe Log}
serving.rows.log.Log: {users: Ids, starts: array, columns: named Coded}
serving.rows.log.Coded: {values: array, texts: maybe Ids}
data.attributes.Attributes: {ids: Ids, columns: named Attribute, for_filters: named Attribute}
data.attributes.Attribute: {kind: text, owners: array, numbers: maybe array, texts: maybe Texts,
  asked_for: flag}

# Stages
stages.features.stage.Features: {users: Described, items: Described}
stages.features.stage.Described: {names: json, exact: Rows, exact_bounds: array, directions: array,
  direction_bounds: array}
stages.pattern.stage.Pattern: {user_features: array, item_features: array, directions: array,
  user_map: array, logistic: Logistic, codes: array, ease: Ease, partners: Partners, inside: Rows,
  leverages: array, pair_means: array, pair_spreads: array, user_sizes: maybe array,
  item_sizes: maybe array}
stages.pattern.ease.Ease: {head: array, places: array, inverse: array}
stages.pattern.logistic.Logistic: {places: array, encoder: array, code_bias: array, decoder: array,
  item_bias: array}
stages.pattern.partners.Partners: {places: array, strengths: array}
stages.similarity.stage.Similarity: {params: settings, rows: Rows, columns: Rows, sizes: array,
  low: number, high: number, square: flag, matrix: maybe array}

# Families
models.baseline.Baseline: {params: settings, mean: number, user_bias: array, item_bias: array}
models.svd.SVD: &factors {scale: Normaliser, users: Embeddings, items: Embeddings}
models.als.ALS: &epochs {<<: *factors, params: settings, epochs: number}
models.funksvd.FunkSVD: *epochs
models.shared.factors.Normaliser: {centres: array, units: array}
models.shared.factors.Embeddings: {factors: array, bias: array}
models.bfm.model.BFM: {params: settings, scale: Scale, users: Posterior, items: Posterior,
  noise_precision: number, cuts: array, newcomer: Newcomer, hints: maybe Hints,
  strangers: maybe Strangers, covariates: maybe Covariates, described: maybe flag}
models.bfm.inputs.Scale: {mean: number, spread: number, levels: array}
models.bfm.inputs.RowFeatures: {directions: array, from_pattern: flag}
models.bfm.newcomer.Newcomer: {items: array, item_root: array, features: RowFeatures, weights: array,
  precisions: array, anchor: number, power: number}
models.bfm.covariates.Covariates: {period: maybe Period, time: maybe TimeFeatures,
  circumstances: named Circumstance}
models.bfm.covariates.TimeFeatures: {users: Track, item_firsts: array, age_mean: number,
  age_spread: number}
models.bfm.covariates.Circumstance: {knots: array, levels: maybe json}
models.bfm.period.Period: {end: number, span: number}
models.bfm.track.Track: {starts: array, times: array, values: array}
models.bfm.hints.Hints: {neighbours: Neighbours, kinship: maybe Kinship,
  pulls: maybe Pulls, closeness: maybe Closeness, habits: maybe Habits, sittings: maybe Sittings}
models.bfm.kinship.Kinship: {places: array, pulls: Rows, seen: Rows, by_pull: array, by_seen: array,
  centres: array}
models.bfm.residuals.Pulls: {rows: Rows, precisions: array, shrinkage: number}
models.bfm.closeness.Closeness: {places: array}
models.bfm.habits.Habits: {highest: number, top_share: number, user_tops: array,
  user_errors: array, item_errors: array}
models.bfm.sittings.Sittings: {users: Track, items: Track}
models.bfm.neighbours.Neighbours: {weights: array, pulls: Rows, precisions: array,
  shrinkage: number, effects: array, typical: array}
models.bfm.strangers.Strangers: {users: array, items: array, biases: Baseline, level_counts: array}
models.shared.windows.Posterior: {factors: array, terms: array, variance: array}
models.myfm.MyFM: {users: Posterior, items: Posterior, intercept: number, centre: number,
  unit: number, levels: array, cuts: array}
models.knn.KNN: {params: settings, user: maybe Neighbourhood, item: maybe Neighbourhood}
models.knn.Neighbourhood: {similarity: Similarity, means: array, scales: array, voters: Rows}
models.scsr.model.SCSR: {neighbours: KNN}
models.deeprec.DeepRec: {scale: ResidualScale, offset: number, layers: named array,
  user_hidden: array, item_weights: array, item_intercepts: array}
models.lightgcn.LightGCN: {scale: ResidualScale, user_embeddings: array, item_embeddings: array}
models.shared.neural.ResidualScale: {baseline: Baseline, spread: number}

# Blenders
blend.varying.Varying: {inputs: Standard, conditions: Standard, matrix: array}
blend.varying.Standard: {names: json, means: array, spreads: array, ranges: maybe array}
blend.linear.Linear: &linear {names: json, slopes: array, intercept: number}
blend.penalised.Ridge: *linear
blend.penalised.Lasso: *linear
blend.mlp.MLP: {closest: maybe Linear, mean: number, spread: number, hidden: array,
  hidden_bias: array, output: array, output_bias: number}
blend.trees.Boosted: &trees {closest: maybe Linear, constant: number, roots: array, nodes: named array}
blend.trees.Forest: *trees
