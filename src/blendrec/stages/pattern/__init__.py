"""The pattern of who rated what, which says much about the ratings and holds none of them."""

from blendrec.stages.pattern.stage import Pattern, PatternParams

__all__ = ["Pattern", "PatternParams"]
