"""The support vector machine with a radial kernel."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.classifiers.batch import Learner, batches, squared_distances, tiles

MAX_STEPS_PER_CASE = 200
LARGER_BATCHES = 32
"""Much of the solver's cost is per step, not per problem, so it takes this many batches at once."""
NO_ROOM = 1e-10
"""A dual that only rounding keeps off its bound must not count as free: it would set the intercept."""


@dataclass(frozen=True)
class Machines(Stored):
    """Decisions are signed distances, 1 at the margin."""

    kind: ClassVar[str] = "svm"
    masks: Bools
    gammas: Floats
    duals: Floats
    intercepts: Floats

    def decide(self, X: Floats, cases: Floats) -> Floats:
        decisions = np.empty((*self.intercepts.shape, len(X)))
        for some, rows in tiles(self.masks, X, cases):
            kernels = _kernels(X[rows], cases, self.masks[some], self.gammas[some])
            decisions[:, some, rows] = _products(self.duals[:, some], kernels.mT)
        return decisions + self.intercepts[..., None]


class SupportVectorMachine(Learner):
    title = "Support vector machine"
    compares_cases = True

    def fit(self, masks: Bools, costs: Floats | None = None, gammas: Floats | None = None) -> Machines:
        """Each mask has its own cost and gamma: by default the selection's cost, and 1 over its size."""
        costs = np.full(len(masks), self.settings.svm_selection_cost) if costs is None else costs
        gammas = 1 / masks.sum(axis=1) if gammas is None else gammas
        sets, cases = self.weights.shape
        duals, intercepts = np.empty((sets, len(masks), cases)), np.empty((sets, len(masks)))
        ballots = (self.weights * self.signs)[:, None]
        for some in batches(len(masks), cases * max(self.X.shape) // LARGER_BATCHES):
            kernels = _kernels(self.X, self.X, masks[some], gammas[some])
            cost = costs[some, None]
            # Where classes overlap most duals end at their bound, which equal priors make a feasible start.
            start = ballots * np.minimum(cost, 1)
            slopes = self.signs - _products(start, kernels)
            duals[:, some], intercepts[:, some] = _solve(
                kernels, ballots * cost, start, slopes, self.settings.svm_tolerance
            )
        return Machines(masks, gammas, duals, intercepts)


def _kernels(X: Floats, cases: Floats, masks: Bools, gammas: Floats) -> Floats:
    exponents = squared_distances(X, cases, masks, -gammas)
    return np.exp(exponents, out=exponents)


def _products(duals: Floats, kernels: Floats) -> Floats:
    return (duals.swapaxes(0, 1) @ kernels).swapaxes(0, 1)


def _solve(
    kernels: Floats, bounds: Floats, start: Floats, slopes: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """The signed duals and intercepts of sets x masks problems, whose training sets share a mask's kernel.

    This is libsvm's pairwise step with second-order selection (Fan, Chen and Lin, JMLR 2005), on all
    problems at once. A dual lies between zero and its signed bound. ``slopes`` is the gradient at the start.
    """
    sets, count, cases = bounds.shape
    kernel_rows = kernels.reshape(-1, cases)
    low, high = np.minimum(bounds, 0).reshape(-1, cases), np.maximum(bounds, 0).reshape(-1, cases)
    duals, intercepts = start.reshape(-1, cases).copy(), np.empty(sets * count)
    active, slopes = np.arange(sets * count), slopes.reshape(-1, cases)
    steps_left = MAX_STEPS_PER_CASE * cases
    while len(active):
        room = np.stack([high[active] - duals[active], duals[active] - low[active]])
        done, midpoints, steps = _descend(
            kernel_rows, active % count * cases, slopes, room, tolerance, steps_left
        )
        steps_left -= steps
        duals[active], intercepts[active] = low[active] + room[1], midpoints
        active, slopes = active[~done], slopes[~done]
    return duals.reshape(bounds.shape), intercepts.reshape(sets, count)


def _descend(
    kernel_rows: Floats, first_rows: Ints, slopes: Floats, room: Floats, tolerance: float, max_steps: int
) -> tuple[Bools, Floats, int]:
    """Step in place until a third of the problems are solved. ``room`` is each dual's, up and down."""
    problems, cases = slopes.shape
    starts = np.arange(problems) * cases
    room_up, room_down = room.reshape(2, -1)
    shut = np.where(room > NO_ROOM, 0, np.inf)
    shut_up, shut_down = shut.reshape(2, -1)
    steps = 0
    while True:
        rising = slopes - shut[0]
        i = rising.argmax(axis=1)
        at_i = starts + i
        top = rising.take(at_i)
        gaps = np.subtract(top[:, None], np.add(slopes, shut[1], out=rising), out=rising)
        widest = gaps.take(starts + gaps.argmax(axis=1))
        moving = widest >= tolerance
        if 3 * np.count_nonzero(moving) <= 2 * problems or steps >= max_steps:
            return ~moving | (steps >= max_steps), top - widest / 2, steps

        row_i = kernel_rows.take(first_rows + i, axis=0)
        bend = 1 + 1e-9 - row_i
        gains = np.abs(gaps)
        gains *= gaps
        gains /= bend
        j = gains.argmax(axis=1)
        at_j = starts + j
        step = gaps.take(at_j) / (2 * bend.take(at_j))
        step = np.where(moving, np.minimum(step, np.minimum(room_up[at_i], room_down[at_j])), 0)

        row_i -= kernel_rows.take(first_rows + j, axis=0)
        row_i *= step[:, None]
        slopes -= row_i
        pair, change = np.concatenate([at_i, at_j]), np.concatenate([step, -step])
        room_up[pair] = up = room_up[pair] - change
        room_down[pair] = down = room_down[pair] + change
        shut_up[pair], shut_down[pair] = (
            np.where(up > NO_ROOM, 0, np.inf),
            np.where(down > NO_ROOM, 0, np.inf),
        )
        steps += 1
