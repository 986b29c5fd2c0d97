"""The classifiers that are fused. A model stores their names, so adding one breaks no file."""

from mcmo.learning.classifiers.batch import Learner
from mcmo.learning.classifiers.bayes import Gaussians, NaiveBayes
from mcmo.learning.classifiers.linear import Discriminant, Linear, Logistic
from mcmo.learning.classifiers.neighbours import NearestNeighbours, Neighbourhoods
from mcmo.learning.classifiers.svm import Machines, SupportVectorMachine
from mcmo.learning.classifiers.tree import DecisionTree, Trees

CLASSIFIERS: dict[str, type[Learner]] = {
    "svm": SupportVectorMachine,  # first, as the one whose settings are searched
    "logistic": Logistic,
    "discriminant": Discriminant,
    "tree": DecisionTree,
    "neighbours": NearestNeighbours,
    "bayes": NaiveBayes,
}
StoredDecider = Machines | Linear | Trees | Neighbourhoods | Gaussians
"""What their fits return."""

CLASSIFIER_NAMES = {name: learner.title for name, learner in CLASSIFIERS.items()}


def classifier_title(name: str) -> str:
    """What readers call one of a model's classifiers."""
    return CLASSIFIER_NAMES.get(name, name.capitalize())
