"""Combining members' predictions, and the table of ways to do so."""

from blendrec.models import Entry

BLENDERS = {
    "varying": Entry("blendrec.blend.varying:Varying"),
    "linear": Entry("blendrec.blend.linear:Linear"),
}
