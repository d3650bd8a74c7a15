"""Nearest neighbours among users, items or both."""

from blendrec.models.knn.model import KNN, KNNParams

__all__ = ["KNN", "KNNParams"]
