"""Counter-based random numbers: draw number `counter` of stream `key`, with no state.

The same (key, counter) gives the same draw on any thread, and loops over counters vectorise.
"""

import numpy as np

from blendrec.kernels import inline

STEP = np.uint64(0x9E3779B97F4A7C15)
MIX_STEPS = (
    (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)),
    (np.uint64(27), np.uint64(0x94D049BB133111EB)),
)


@inline
def stream(key: int, counter: int) -> np.uint64:
    """64 random bits (the SplitMix64 generator), which can serve as the key of a sub-stream."""
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * STEP
    bits = (bits ^ (bits >> MIX_STEPS[0][0])) * MIX_STEPS[0][1]
    bits = (bits ^ (bits >> MIX_STEPS[1][0])) * MIX_STEPS[1][1]
    return bits ^ (bits >> np.uint64(31))


@inline
def uniform(key: int, counter: int) -> np.float32:
    """A float32 strictly between 0 and 1."""
    top = np.int32(stream(key, counter) >> np.uint64(41))
    return (np.float32(top) + np.float32(0.5)) * np.float32(2.0**-23)


@inline
def below(key: int, counter: int, limit: int) -> np.uint64:
    """An integer from 0 to `limit - 1`, for limits under 2**32."""
    return ((stream(key, counter) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)
