"""What each workflow rule does, from files to files.

One module per stage, because a job reruns when any module that it imports changes.
"""
