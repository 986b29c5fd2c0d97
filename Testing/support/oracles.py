"""Statistics written out from their textbook definitions, sharing no code with the product."""

import numpy as np
from scipy import optimize, stats

Z = stats.norm.ppf(0.975)


def delong(labels, *scores):
    """The AUCs and their covariance matrix (DeLong, DeLong and Clarke-Pearson 1988)."""
    labels = np.asarray(labels, dtype=bool)
    wins = np.array(
        [np.sign(np.subtract.outer(s[labels], s[~labels])) / 2 + 0.5 for s in map(np.asarray, scores)]
    )
    covariance = np.cov(wins.mean(axis=2)) / labels.sum() + np.cov(wins.mean(axis=1)) / (~labels).sum()
    return wins.mean(axis=(1, 2)), np.atleast_2d(covariance)


def wald(loss, count):
    """The first parameter at a loss's minimum, with its 95% interval from the numerical Hessian."""
    best = optimize.minimize(
        loss, np.zeros(count), method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12}
    ).x
    steps = 1e-3 * np.eye(count)
    hessian = [
        [
            (loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)) / 4e-6
            for a in steps
        ]
        for b in steps
    ]
    margin = Z * np.sqrt(np.linalg.inv(hessian)[0, 0])
    return np.array([best[0], best[0] - margin, best[0] + margin])


def calibration_slope_and_intercept(labels, probabilities):
    logits, signs = np.log(probabilities / (1 - probabilities)), np.where(labels, -1, 1)
    slope = wald(lambda b: np.logaddexp(0, signs * (b[0] * logits + b[1])).sum(), 2)
    return slope, wald(lambda b: np.logaddexp(0, signs * (logits + b[0])).sum(), 1)


def hazard_ratio(times, events, *columns):
    """Cox's, per standard deviation of the first column, with Efron's rule for ties."""
    design = stats.zscore(np.column_stack(columns), ddof=1)

    def loss(coefficients):
        risks, total = np.exp(design @ coefficients), 0.0
        for time in np.unique(times[events]):
            tied = risks[events & (times == time)]
            at_risk = risks[times >= time].sum() - tied.sum() * np.arange(len(tied)) / len(tied)
            total += np.log(at_risk / tied).sum()
        return total

    return np.exp(wald(loss, len(columns)))


def c_index(times, events, scores):
    pairs = [
        np.sign(scores[i] - scores[j]) / 2 + 0.5
        for i in np.flatnonzero(events)
        for j in range(len(times))
        if times[j] > times[i] or (times[j] == times[i] and not events[j])
    ]
    return np.mean(pairs)


def values(interval):
    return [interval.mean, interval.low, interval.high]
