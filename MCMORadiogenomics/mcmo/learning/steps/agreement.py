"""How well each feature survives a second reading of the same tumour."""

import numpy as np

from mcmo.base import Floats


def paired_readings(primary: Floats, repeats: Floats) -> Floats:
    """Cases by readings by features, for the cases that were read again, the primary reading first.

    The ICC needs as many readings of every case, so each gives as many as the least-read one has.
    """
    present = np.isfinite(repeats).sum(axis=2) > 0
    reread = present.any(axis=1)
    count = present[reread].sum(axis=1).min(initial=repeats.shape[1])
    first_present = np.argsort(~present[reread], axis=1, kind="stable")[:, :count, None]
    others = np.take_along_axis(repeats[reread], first_present, axis=1)
    return np.concatenate([primary[reread, None], others], axis=1)


def icc(readings: Floats) -> Floats:
    """Each feature's ICC(2,1) (Shrout and Fleiss): two-way random effects, absolute agreement, one reading.

    A feature uses the cases in which all its readings are known. It is NaN if it does not vary.
    """
    known = np.isfinite(readings).all(axis=1, keepdims=True)
    values = np.where(known, readings, 0.0)
    n, k = known.sum(axis=(0, 1)), readings.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        centred = np.where(known, values - values.sum(axis=(0, 1)) / (n * k), 0.0)
        case_squares = k * (centred.mean(axis=1) ** 2).sum(axis=0)
        reader_squares = n * ((centred.sum(axis=0) / n) ** 2).sum(axis=0)
        error_squares = (centred**2).sum(axis=(0, 1)) - case_squares - reader_squares
        cases, readers = case_squares / (n - 1), reader_squares / (k - 1)
        error = error_squares / ((n - 1) * (k - 1))
        return (cases - error) / (cases + (k - 1) * error + k * (readers - error) / n)
