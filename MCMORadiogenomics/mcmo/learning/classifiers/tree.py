"""The decision tree, split by Gini impurity."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.classifiers.batch import Learner, batches
from mcmo.learning.recipe import ClassifierSettings

UNKNOWN = -1


@dataclass(frozen=True)
class Trees(Stored):
    """Complete binary trees, stored level by level. A node that does not split has two equal subtrees.

    Decisions are the mutants' share of the leaf's weight less the wild types'.
    """

    kind: ClassVar[str] = "trees"
    features: Ints
    thresholds: Floats
    leaves: Floats

    def decide(self, X: Floats, cases: Floats) -> Floats:
        *shape, splits = self.features.shape
        trees = np.arange(np.prod(shape)).reshape(*shape, 1)
        row_starts = np.arange(len(X)) * X.shape[1]
        nodes = np.zeros((*shape, 1), dtype=np.int64)
        for _ in range(splits.bit_length()):
            at = trees * splits + nodes
            nodes = 2 * nodes + 1 + (X.take(row_starts + self.features.take(at)) > self.thresholds.take(at))
        return self.leaves.take(trees * (splits + 1) + nodes - splits)


class _Nodes(NamedTuple):
    """Every node met so far, with its best split on each feature. Option 0 is to leave it whole."""

    members: Bools
    sets: Ints
    purity: Floats
    thresholds: Floats
    values: Floats
    children: Ints


class DecisionTree(Learner):
    """A node's splits are worked out once and remembered, so a mask only chooses among them."""

    title = "Decision tree"

    def __init__(self, X: Floats, y: Bools, training: Bools, settings: ClassifierSettings) -> None:
        if settings.tree_step:
            X = (np.floor(X / settings.tree_step) + 0.5) * settings.tree_step
        super().__init__(X, y, training, settings)
        self._order = np.argsort(X.T, axis=1, kind="stable")
        self._class_weights = np.stack([(self.weights * y).max(axis=1), (self.weights * ~y).max(axis=1)])
        self._nodes = self._examine(training, np.arange(len(training)))

    def fit(self, masks: Bools) -> Trees:
        allowed = np.column_stack([np.ones(len(masks)), masks])[:, None]
        level = np.repeat(np.arange(len(self.training))[:, None, None], len(masks), axis=1)
        features, thresholds = [], []
        for depth in range(self.settings.tree_depth):
            options = (self._nodes.purity[level] * allowed).argmax(axis=-1)
            features.append(np.maximum(options - 1, 0))
            thresholds.append(self._nodes.thresholds[level, options])
            if depth + 1 < self.settings.tree_depth:
                level = self._children(level, options).reshape(*level.shape[:2], -1)
        leaves = self._nodes.values[level, options].reshape(*level.shape[:2], -1)
        return Trees(np.concatenate(features, axis=-1), np.concatenate(thresholds, axis=-1), leaves)

    def _children(self, nodes: Ints, options: Ints) -> Ints:
        """The two children of each node under its option, examining those not met before."""
        known = self._nodes
        new = (known.children[nodes, options, 0] == UNKNOWN) & (options > 0)
        if new.any():
            width = known.purity.shape[1]
            parents, splits = np.divmod(np.unique(nodes[new] * width + options[new]), width)
            right = self.X.T[splits - 1] > known.thresholds[parents, splits, None]
            sides = np.stack([~right, right], axis=1).reshape(-1, len(self.y))
            members = known.members[parents].repeat(2, axis=0) & sides
            sets = known.sets[parents].repeat(2)
            known.children[parents, splits] = len(known.sets) + np.arange(len(sets)).reshape(-1, 2)
            typical_node = self.X.size // 2
            found = [self._examine(members[some], sets[some]) for some in batches(len(sets), typical_node)]
            self._nodes = _Nodes(*map(np.concatenate, zip(known, *found, strict=True)))
        return np.where(options[..., None] > 0, self._nodes.children[nodes, options], nodes[..., None])

    def _examine(self, members: Bools, sets: Ints) -> _Nodes:
        """Find the best split of each node on each feature. The nodes' cases lie end to end, sorted."""
        features, sizes = len(self._order), members.sum(axis=1)
        starts = np.cumsum(sizes) - sizes
        node = np.arange(len(sizes)).repeat(sizes)
        inside = members[:, self._order].swapaxes(0, 1)
        cases = np.broadcast_to(self._order[:, None], inside.shape)[inside].reshape(features, -1)
        values = self.X.take(cases * features + np.arange(features)[:, None])

        # Gini purity is, up to a constant, the squared balance of each side over its weight.
        mutant_weight, wild_weight = self._class_weights[:, sets]
        mutants = (members & self.y).sum(axis=1)
        weight = mutants * mutant_weight + (sizes - mutants) * wild_weight
        balance = mutants * mutant_weight - (sizes - mutants) * wild_weight
        left_size = np.arange(len(node)) - starts[node] + 1
        left_mutants = np.cumsum(self.y[cases], axis=1, dtype=float) - (np.cumsum(mutants) - mutants)[node]
        left_weight = left_mutants * (mutant_weight - wild_weight)[node] + left_size * wild_weight[node]
        left_balance = left_mutants * (mutant_weight + wild_weight)[node] - left_size * wild_weight[node]
        right_weight = np.maximum(weight[node] - left_weight, 1e-12)
        right_balance = balance[node] - left_balance
        purity = left_balance**2 / left_weight + right_balance**2 / right_weight
        purity *= np.minimum(left_size, sizes[node] - left_size) >= self.settings.tree_leaf
        purity[:, :-1] *= values[:, :-1] < values[:, 1:]

        best = np.maximum.reduceat(purity, starts, axis=1)
        places = np.where(purity == best[:, node], np.arange(purity.size).reshape(purity.shape), purity.size)
        at = np.minimum.reduceat(places, starts, axis=1).T
        sides = [left_balance.take(at) / left_weight.take(at), right_balance.take(at) / right_weight.take(at)]
        below, above = values.take(at), values.take(at + 1, mode="clip")
        # Between two adjacent floating-point numbers the midpoint can round up to the higher one.
        thresholds = np.minimum((below + above) / 2, np.nextafter(above, below))
        return _Nodes(
            members,
            sets,
            np.column_stack([balance**2 / weight + 1e-9, best.T]),
            np.column_stack([np.zeros(len(sets)), thresholds]),
            np.stack([np.column_stack([balance / weight, side]) for side in sides], axis=-1),
            np.full((len(sets), features + 1, 2), UNKNOWN),
        )
