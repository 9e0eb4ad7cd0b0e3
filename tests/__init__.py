import os

from replication.experiment.running.lifeline import ONE_THREAD, collect_garbage_seldom

# Before NumPy is loaded: the tests run on all cores, and BLAS's idle threads would spin beside them.
os.environ.update(ONE_THREAD)
collect_garbage_seldom()
