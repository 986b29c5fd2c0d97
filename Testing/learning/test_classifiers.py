"""Each batched classifier against scikit-learn, for every mask and training set of a batch."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from mcmo.learning.classifiers import batch
from mcmo.learning.classifiers.bayes import NaiveBayes
from mcmo.learning.classifiers.linear import Discriminant, Logistic
from mcmo.learning.classifiers.neighbours import NearestNeighbours
from mcmo.learning.classifiers.registry import CLASSIFIERS
from mcmo.learning.classifiers.svm import SupportVectorMachine
from mcmo.learning.classifiers.tree import DecisionTree
from mcmo.learning.recipe import PRESETS, ClassifierSettings
from support.tables_for_learning import gaussian_cases

X, Y = gaussian_cases(90, 10, prevalence=0.3)
NEW, _ = gaussian_cases(40, 10, seed=1)
TRAINING = np.arange(90) % 3 != np.arange(3)[:, None]
MASKS = np.vstack([np.eye(10)[0], np.ones(10), np.random.default_rng(0).random((6, 10)) < 0.5]).astype(bool)


@pytest.fixture(params=["robust", "paper"])
def settings(request):
    return PRESETS[request.param].classifiers


def each_fit(model):
    """Our decisions on new cases, beside what an oracle needs to make the same fit."""
    decisions = model.decide(NEW, X)
    for fold, index in np.ndindex(decisions.shape[:2]):
        rows, mask = TRAINING[fold], MASKS[index]
        yield decisions[fold, index], X[rows][:, mask], Y[rows], NEW[:, mask]


def test_the_support_vector_machine_matches_libsvm_at_its_defaults():
    for ours, x, y, new in each_fit(SupportVectorMachine(X, Y, TRAINING, ClassifierSettings()).fit(MASKS)):
        oracle = SVC(gamma="auto", class_weight="balanced", tol=1e-6).fit(x, y)
        np.testing.assert_allclose(ours, oracle.decision_function(new), atol=2e-3)


@pytest.mark.parametrize(
    ("cost", "gamma"), [(2**-9, 2**-10), (2**-9, 1), (8, 0.25), (2**10, 2**-10), (2**10, 1)]
)
def test_the_support_vector_machine_matches_libsvm_over_the_searched_range(cost, gamma):
    learner = SupportVectorMachine(X, Y, TRAINING, ClassifierSettings())
    model = learner.fit(MASKS, np.full(len(MASKS), cost), np.full(len(MASKS), gamma))
    for ours, x, y, new in each_fit(model):
        exact, usual = (
            SVC(C=cost, gamma=gamma, class_weight="balanced", tol=tol).fit(x, y).decision_function(new)
            for tol in (1e-6, 1e-3)
        )
        if cost < 0.01:
            # Every dual is at its bound, so any intercept from about -1 to 1 is optimal. We take the middle.
            assert np.ptp(ours - exact) < 1e-6
            assert np.abs(ours).max() < 0.1
        else:
            # On one feature at the highest cost, libsvm's own stopping rule leaves more than 1e-3.
            libsvm_error = np.abs(expit(usual) - expit(exact)).max()
            np.testing.assert_allclose(expit(ours), expit(exact), atol=max(1e-3, 2 * libsvm_error))


def test_the_default_presets_looser_tolerance_barely_moves_the_mean_over_masks():
    loose, tight = (
        SupportVectorMachine(X, Y, TRAINING, ClassifierSettings(svm_tolerance=tolerance))
        .fit(MASKS)
        .decide(NEW, X)
        for tolerance in (PRESETS["robust"].classifiers.svm_tolerance, 1e-3)
    )
    np.testing.assert_allclose(loose.mean(axis=1), tight.mean(axis=1), atol=0.02)


def test_logistic_regression_matches_scikit_learn(settings):
    for ours, x, y, new in each_fit(Logistic(X, Y, TRAINING, settings).fit(MASKS)):
        lasso = settings.logistic_lasso * np.linalg.norm(compute_sample_weight("balanced", y)) / 2
        penalty = lasso + settings.logistic_ridge
        oracle = LogisticRegression(
            C=1 / penalty, l1_ratio=lasso / penalty, class_weight="balanced", solver="saga", random_state=0
        )
        oracle.set_params(tol=1e-9, max_iter=5000).fit(x, y)
        # With no coefficient left, saga stops before its intercept has settled at zero.
        expected = oracle.predict_proba(new)[:, 1] if oracle.coef_.any() else 0.5
        np.testing.assert_allclose(expit(ours), expected, atol=1e-3)


def test_discriminant_analysis_matches_scikit_learn(settings):
    for ours, x, y, new in each_fit(Discriminant(X, Y, TRAINING, settings).fit(MASKS)):
        oracle = LinearDiscriminantAnalysis("lsqr", settings.discriminant_shrinkage, priors=[0.5, 0.5])
        np.testing.assert_allclose(ours, oracle.fit(x, y).decision_function(new), atol=1e-8)


def test_naive_bayes_matches_scikit_learn(settings):
    for ours, x, y, new in each_fit(NaiveBayes(X, Y, TRAINING, settings).fit(MASKS)):
        oracle = GaussianNB(priors=[0.5, 0.5], var_smoothing=settings.bayes_smoothing / x.var(axis=0).max())
        np.testing.assert_allclose(expit(ours), oracle.fit(x, y).predict_proba(new)[:, 1], atol=1e-9)


def test_nearest_neighbours_match_scikit_learn_under_equal_priors(settings):
    count = 5 if settings.neighbours_per_root is None else round(settings.neighbours_per_root * np.sqrt(60))
    for ours, x, y, new in each_fit(NearestNeighbours(X, Y, TRAINING, settings).fit(MASKS)):
        likelihoods = KNeighborsClassifier(count).fit(x, y).predict_proba(new) / np.bincount(y)
        np.testing.assert_allclose((ours + 1) / 2, likelihoods[:, 1] / likelihoods.sum(axis=1), atol=1e-12)


def test_a_pool_counts_in_the_support_vector_machine_as_its_cases_would_at_its_mean():
    sizes = np.random.default_rng(0).integers(5, 9, (1, 30))
    ours = (
        SupportVectorMachine(X[:30], Y[:30], sizes, ClassifierSettings()).fit(MASKS[1:2]).decide(NEW, X[:30])
    )
    oracle = SVC(gamma="auto", class_weight="balanced", tol=1e-6)
    oracle.fit(X[:30].repeat(sizes[0], axis=0), Y[:30].repeat(sizes[0]))
    np.testing.assert_allclose(ours.ravel(), oracle.decision_function(NEW), atol=3e-3)


def test_pools_vote_by_their_size_and_nearness():
    pools, y = np.arange(1.0, 7)[:, None], np.array([1, 0, 0, 1, 1, 0], dtype=bool)
    model = NearestNeighbours(pools, y, np.full((1, 6), 5), ClassifierSettings()).fit(np.ones((1, 1), bool))
    # Five neighbours fill one pool, so three pools vote, by how much nearer than the fourth they are.
    assert model.decide(np.zeros((1, 1)), pools).item() == pytest.approx((15 - 12 - 7) / (15 + 12 + 7))


def test_neighbours_at_the_same_distance_all_vote():
    cases, y = np.array([[0.0]] * 8 + [[9.0]] * 4), np.array([1] * 6 + [0] * 6, dtype=bool)
    model = NearestNeighbours(cases, y, np.ones((1, 12), bool), ClassifierSettings()).fit(
        np.ones((1, 1), bool)
    )
    assert model.decide(np.zeros((1, 1)), cases).item() == pytest.approx((6 - 2) / 8)


def test_the_tree_matches_scikit_learn_wherever_its_splits_do_not_tie(settings):
    untied = 0
    for ours, x, y, new in each_fit(DecisionTree(X, Y, TRAINING, replace(settings, tree_step=0)).fit(MASKS)):
        oracle = DecisionTreeClassifier(
            max_depth=settings.tree_depth, min_samples_leaf=settings.tree_leaf, class_weight="balanced"
        )
        # Tied splits show as answers that change when the cases' weights are jiggled.
        jiggles = 1 + 1e-7 * np.random.default_rng(0).normal(size=(12, len(y)))
        answers = [
            oracle.set_params(random_state=seed).fit(x, y, jiggle).predict_proba(new)[:, 1]
            for seed, jiggle in enumerate(jiggles)
        ]
        if np.ptp(answers, axis=0).max() < 1e-5:
            untied += 1
            np.testing.assert_allclose((ours + 1) / 2, answers[0], atol=1e-5)
    assert untied >= 8


def test_the_tree_never_splits_between_equal_values():
    cases, y = np.array([[0.0]] * 6 + [[1.0]] * 6), np.array([1] * 3 + [0] * 6 + [1] * 3, dtype=bool)
    model = DecisionTree(cases, y, np.ones((1, 12), bool), ClassifierSettings()).fit(np.ones((1, 1), bool))
    assert not model.decide(cases, cases).any()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_held_out_labels_do_not_reach_a_fit(name, settings):
    flipped = np.where(TRAINING[0], Y, ~Y)
    honest, tampered = (CLASSIFIERS[name](X, y, TRAINING[:1], settings).fit(MASKS) for y in (Y, flipped))
    np.testing.assert_array_equal(honest.decide(X, X), tampered.decide(X, X))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_mask_gives_the_same_model_whatever_was_fitted_before_or_beside_it(name, settings):
    learner = CLASSIFIERS[name](X, Y, TRAINING, settings)
    alone = [learner.fit(mask[None]).decide(NEW, X) for mask in MASKS]
    together = CLASSIFIERS[name](X, Y, TRAINING, settings).fit(MASKS).decide(NEW, X)
    np.testing.assert_allclose(np.concatenate(alone, axis=1), together, atol=3e-3)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_small_batches_give_what_one_large_batch_does(name, monkeypatch):
    settings = replace(ClassifierSettings(), tree_depth=4)
    whole = CLASSIFIERS[name](X, Y, TRAINING, settings).fit(MASKS).decide(NEW, X)
    monkeypatch.setattr(batch, "BATCH_ELEMENTS", 1000)
    pieces = CLASSIFIERS[name](X, Y, TRAINING, settings).fit(MASKS).decide(NEW, X)
    np.testing.assert_allclose(pieces, whole, atol=3e-3)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_memory_stays_far_below_a_distance_matrix_for_each_mask(name, monkeypatch):
    monkeypatch.setattr(batch, "BATCH_ELEMENTS", 2**14)
    cases, y = gaussian_cases(300, 10, shift=0)
    masks = np.tile(MASKS, (5, 1))
    tracemalloc.start()
    CLASSIFIERS[name](cases, y, np.ones((1, 300), bool), ClassifierSettings()).fit(masks).decide(cases, cases)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(masks) * 300 * 300 * 8 / 2
