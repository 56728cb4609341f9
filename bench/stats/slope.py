"""How a row's log time in yardsticks moves with the yardstick's own log time."""

import math

import numpy as np

from bench.stats.ratio import Values

_USUAL_SLOPE = 0.3  # in size; scant evidence of a slope is shrunk towards none


def ridge_slope(paces: Values, times: Values, degrees_of_freedom: int) -> tuple[float, float]:
    """The slope and its standard error, from values that are measured from their means.

    It is 0 for a solver that slows as the yardstick does, and -1 for one that never slows.
    """
    spread = float(paces @ paces)
    if degrees_of_freedom < 2 or spread < 1e-9:
        return 0, 0
    residuals = times - paces * (paces @ times) / spread
    variance = float(residuals @ residuals) / degrees_of_freedom
    weight = spread + variance / _USUAL_SLOPE**2
    return float(np.clip(paces @ times / weight, -1, 1)), math.sqrt(variance * spread) / weight
