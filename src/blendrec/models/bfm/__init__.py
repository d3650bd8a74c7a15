"""Bayesian factorization by Gibbs sampling."""

from blendrec.models.bfm.model import BFM
from blendrec.models.bfm.params import BFMParams

__all__ = ["BFM", "BFMParams"]
