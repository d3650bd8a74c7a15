"""What SVD, ALS and FunkSVD share: the prediction, the normalising and the epochs."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from blendrec.arrays import Floats
from blendrec.data.moments import user_moments
from blendrec.errors import BlendrecError
from blendrec.kernels.linalg import centred_directions, pair_dots, sparse_product
from blendrec.models.base import Context, Model, Pairs, Params
from blendrec.ratings import Ratings
from blendrec.runtime.progress import Progress

MIN_GAIN = 1e-5  # A smaller relative fall in the validation error is not an improvement.
DIVERGED = 1e3  # A fit has diverged when its error is this many times the largest rating.


class EpochParams(Params):
    rank: int = Field(10, ge=1, description="Factors per user and item.")
    normalise: Literal["global", "item", "none"] = Field(
        "global", description="Z-score all ratings together, each item's apart, or not at all."
    )
    biases: bool = Field(True, description="Learn a bias per user and item with the factors.")
    epochs: int = Field(20, ge=1, description="With early stopping, the most to try.")
    early_stopping: bool = Field(
        False, description="Choose the epochs on an inner split, then fit all ratings for as many."
    )
    validation: float = Field(0.1, gt=0, lt=1, description="The inner split's share of ratings.")
    patience: int = Field(20, ge=1, description="Epochs without improvement before stopping.")
    seed: int = Field(0, ge=0, description="For the inner split, and any random start or order.")

    def most_epochs(self) -> int:
        return 2 * self.epochs if self.early_stopping else self.epochs


@dataclass(frozen=True)
class Normaliser:
    """Each item's map between ratings and the normalised values that are factorised."""

    centres: Floats
    units: Floats

    @classmethod
    def of(cls, train: Ratings, normalise: str) -> Self:
        if normalise == "item":
            return cls(*(moment.astype(np.float32) for moment in user_moments(train.transposed())))
        moments = (train.mean, train.spread) if normalise == "global" else (0, 1)
        return cls(*(np.full(train.n_items, moment, np.float32) for moment in moments))

    def apply(self, ratings: Ratings) -> Ratings:
        values = (ratings.values - self.centres[ratings.items]) / self.units[ratings.items]
        return replace(ratings, values=values.astype(np.float32, copy=False))


@dataclass(frozen=True)
class Embeddings:
    """The factors and bias of each user, or of each item."""

    factors: Floats
    bias: Floats

    @classmethod
    def unbiased(cls, factors: Floats) -> Self:
        return cls(factors.astype(np.float32, copy=False), np.zeros(len(factors), np.float32))


def singular_embeddings(ratings: Ratings, rank: int, passes: int) -> tuple[Embeddings, Embeddings]:
    """U·Σ and V of the zero-filled matrix less its column means. Spare factors are zero."""
    matrix = ratings.by_user
    right = centred_directions(matrix, rank, passes)
    right = np.ascontiguousarray(np.pad(right, [(0, 0), (0, rank - right.shape[1])]))
    return Embeddings.unbiased(sparse_product(matrix, right)), Embeddings.unbiased(right)


@dataclass(frozen=True)
class FactorModel(Model):
    """r̂ = centre_i + unit_i · (p_u·q_i + b_u + b_i)."""

    scale: Normaliser
    users: Embeddings
    items: Embeddings

    @abstractmethod
    def new_user(self, history: Ratings) -> Embeddings:
        """The user with these normalised ratings, given the items as they are."""

    def score(self, pairs: Pairs) -> Floats:
        values = pair_dots(self.users.factors, self.items.factors, pairs.users, pairs.items)
        values += self.users.bias[pairs.users] + self.items.bias[pairs.items]
        return self.scale.centres[pairs.items] + self.scale.units[pairs.items] * values

    def fold_in(self, history: Ratings, context: Context) -> Self:
        return replace(self, users=self.new_user(self.scale.apply(history)))


@dataclass(frozen=True)
class EpochModel(FactorModel):
    """A factor model that improves by passes over the ratings."""

    remedy: ClassVar[str]  # For a fit that diverges.

    params: EpochParams
    epochs: int  # How many the final fit ran.

    @staticmethod
    @abstractmethod
    def passes(params: Any, ratings: Ratings) -> Iterator[tuple[Embeddings, Embeddings, float]]:
        """Without end: users and items after one more epoch, and their sum of squared errors."""

    @classmethod
    def fit(cls, params: EpochParams, train: Ratings, context: Context) -> Self:
        progress, epochs = context.progress, params.epochs
        if params.early_stopping and len(train) > 1:
            epochs = cls._best_epochs(params, train, progress)
            progress = Progress(progress.label)  # The learning curve is the inner split's.
        for model, error in cls._fits(params, train, epochs, progress):
            progress.record(model.epochs - 1, train=error)
        return model

    @classmethod
    def _best_epochs(cls, params: EpochParams, train: Ratings, progress: Progress) -> int:
        inner, aside = train.inner_split(params.validation, params.seed)
        best, lowest = 1, np.inf
        for model, error in cls._fits(params, inner, params.epochs, progress):
            scores = model.score(aside.pairs()).clip(*inner.limits)
            validation = _root_mean_square(scores - aside.values)
            progress.record(model.epochs - 1, train=error, validation=validation)
            if validation < lowest * (1 - MIN_GAIN):
                best, lowest = model.epochs, validation
            if model.epochs - best >= params.patience:
                break
        return best

    @classmethod
    def _fits(
        cls, params: EpochParams, train: Ratings, epochs: int, progress: Progress
    ) -> Iterator[tuple[Self, float]]:
        """The model after each epoch, and its training RMSE on about the ratings' own scale."""
        scale = Normaliser.of(train, params.normalise)
        ratings = scale.apply(train)
        unit = _root_mean_square(scale.units[train.items])
        limit = DIVERGED * max(1, *np.abs(ratings.limits))
        steps = zip(progress.steps(epochs), cls.passes(params, ratings), strict=False)
        for epoch, (users, items, squares) in steps:
            error = np.sqrt(np.maximum(squares, 0) / len(train))
            if not error < limit:
                raise BlendrecError(f"{cls.__name__} diverged in epoch {epoch + 1}. {cls.remedy}")
            yield cls(scale, users, items, params, epoch + 1), unit * error


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.square(values, dtype=np.float64).mean()))
