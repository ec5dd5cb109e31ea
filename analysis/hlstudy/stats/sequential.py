"""Bounds and p-values that hold however often the data is looked at.

They come from Robbins's (1970) normal mixture: for an estimate with standard error s, and true values drawn with
standard deviation ``scale``, the likelihood ratio is sqrt(1 / (1 + r)) exp(z² r / (2 (1 + r))), with r = (scale / s)².
It is a martingale, so it ever exceeds 1 / alpha with a chance of at most alpha (Ville's inequality).
"""

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from hlstudy.stats.arrays import Floats
from hlstudy.stats.intervals import Estimate, t_quantile


def always_valid_radius(error: Floats, df: Floats, scale: Floats | float, alpha: float) -> Floats:
    """The half-width of a two-sided confidence sequence. For a one-sided bound, give twice its alpha.

    The error is itself estimated, so the normal quantile gives way to Student's with the same tail.
    """
    ratio = (scale / error) ** 2
    z = np.sqrt((1 + 1 / ratio) * (np.log1p(ratio) - 2 * np.log(alpha)))
    radius: Floats = -stdtrit(df, np.maximum(ndtr(-z), 1e-100)) * error
    return radius


def always_valid_p(p: Floats, error: Floats, scale: Floats | float) -> Floats:
    """From a two-sided p-value for one look: the smallest alpha at which the confidence sequence excludes zero."""
    ratio, z = (scale / error) ** 2, ndtri(np.maximum(p, 1e-300) / 2)
    log_likelihood_ratio = (z**2 * ratio / (1 + ratio) - np.log1p(ratio)) / 2
    valid: Floats = np.exp(-np.maximum(log_likelihood_ratio, 0))
    return valid


def for_any_look(estimate: Estimate, scale: float, confidence_level: float) -> Estimate:
    """With its error enlarged so that its usual interval at this level is the confidence sequence."""
    error, df = np.array([estimate.error]), np.array([estimate.df])
    radius = always_valid_radius(error, df, scale, 1 - confidence_level)
    return estimate._replace(error=float((radius / t_quantile(df, confidence_level))[0]))
