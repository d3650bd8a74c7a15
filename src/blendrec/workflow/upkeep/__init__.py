"""Keeping results/ true to the last run, and users' files out of the jobs' way.

These modules ask Snakemake's rule objects, so they follow any change to the rules.
"""
