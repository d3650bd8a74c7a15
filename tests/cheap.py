"""A config of two models and two rankers that fit in an instant."""

from project import BIASES_ONLY

from blendrec.settings import merged

RATING = merged(
    BIASES_ONLY,
    {"models": {"als": {"family": "als", "rank": 2}}, "blend": {"members": ["als", "biases"]}},
)
BOTH = merged(RATING, {"rankers": {"ease": {"family": "ease"}, "walk": {"family": "walk"}}})
