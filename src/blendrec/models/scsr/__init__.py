"""Comprehensive similarity reinforcement, sampled or exact."""

from blendrec.models.scsr.model import SCSR, SCSRParams

__all__ = ["SCSR", "SCSRParams"]
