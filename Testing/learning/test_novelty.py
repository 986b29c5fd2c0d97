import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

from mcmo.learning.novelty import fit_novelty
from support.tables_for_learning import gaussian_cases


def test_the_limit_is_the_largest_leave_one_out_distance_rounded_to_a_step():
    values, _ = gaussian_cases(60, 6)
    standard, distances = (values - values.mean(axis=0)) / values.std(axis=0), []
    lengths = np.linalg.norm(standard, axis=1, keepdims=True)
    capped = standard * np.minimum(np.sort(lengths, axis=0)[-5] / lengths, 1)
    for case in range(60):
        precision = np.linalg.inv(0.8 * np.cov(np.delete(capped, case, axis=0).T) + 0.2 * np.eye(6))
        distances.append(
            mahalanobis(standard[case], np.delete(standard, case, axis=0).mean(axis=0), precision) ** 2
        )
    limit = fit_novelty(values, np.ones(6), None).largest_distance
    assert limit == pytest.approx(max(distances), rel=0.05)
    assert 16 * np.log2(limit) == pytest.approx(round(16 * np.log2(limit)))


def test_an_outlier_gets_no_more_room_than_the_fifth_furthest_case():
    values, _ = gaussian_cases(60, 40)
    values[0] = 30 * np.resize([1, -1], 40)
    novelty = fit_novelty(values, np.ones(40), None)
    variances = 1 / ((novelty.whitening * values.std(axis=0)[:, None]) ** 2).sum(axis=0)
    assert variances.max() < 1
