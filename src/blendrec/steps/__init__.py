"""The steps behind both the workflow and the Python calls. The three `*graph` modules connect them.

The other modules hold their functions, which take and return values and never touch results/. They
are apart because a job reruns when any module that it imports changes.
"""
