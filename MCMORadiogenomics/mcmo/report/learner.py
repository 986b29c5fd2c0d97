"""How a study's model was learned, in the words of a methods section."""

from mcmo.base import counted
from mcmo.learning import FEWEST_CASES
from mcmo.report.parts import joined
from mcmo.study import Study


class Learner:
    """Each property is a passage, which is empty where the step was not taken."""

    def __init__(self, study: Study) -> None:
        self._study, self._options, self._recipe = study, study.options, study.recipe

    @property
    def filtering(self) -> str:
        least = self._options.min_icc
        if least is None:
            return ""
        return (
            f"Features with an intraclass correlation under {least:g} between the training cases' readings "
            "were dropped."
        )

    @property
    def harmonisation(self) -> str:
        column = self._options.harmonize
        if not column:
            return ""
        text = (
            f"The training cases were harmonised across {column} by ComBat, without their labels. A {column} "
            f"with under {FEWEST_CASES} training cases was left as measured."
        )
        if (self._options.group or "").casefold() == column.casefold():
            text += f" So no held-out case was harmonised, as its {column} was new to its fold."
        return text

    @property
    def scaling(self) -> str:
        if self._recipe.scaling == "rank":
            return "Features were replaced by their ranks among the training cases."
        return "Features were standardised on the training cases."

    @property
    def algorithm(self) -> str:
        if self._recipe.is_lasso:
            return (
                "The model was a lasso: logistic regression with an L1 penalty and equal class weights. "
                f"{self.tuning}"
            )
        pooled = (
            " Stored cases were replaced by means of five or more like patients."
            if self._recipe.pooled
            else ""
        )
        return (
            f"The model was the multi-classifier, multi-objective model (MCMO) of Chen et al. 2018, with the "
            f"'{self._recipe.preset}' preset: a support vector machine, logistic regression, linear "
            "discriminant analysis, a decision tree, nearest neighbours and naive Bayes, each under equal "
            f"class priors.{pooled} {self.reduction} {self.tuning}"
        )

    @property
    def reduction(self) -> str:
        recipe = self._recipe
        if recipe.is_lasso:
            return "The lasso's penalty selected the features."
        screening = ""
        if len(self._study.cohort.feature_names) > recipe.max_features or recipe.max_correlation < 1:
            kind = "Screening by ridge t statistics" if recipe.decorrelate else "Univariate screening"
            kind += " and Mood's test of scale" if recipe.spread_weight else ""
            screening = f"{kind} kept at most {recipe.max_features} features"
            if recipe.max_correlation < 1:
                screening += (
                    f", passing over any correlated above {recipe.max_correlation:g} with a better one"
                )
            screening += ". "
        kept = (
            "was averaged over its final feature sets"
            if recipe.average_masks
            else "kept its best feature set"
        )
        return (
            f"{screening}An evolutionary search, the iterative multi-objective immune algorithm (IMIA), "
            f"chose features for each classifier, which {kept}."
        )

    @property
    def tuning(self) -> str:
        recipe = self._recipe
        if recipe.is_lasso:
            return "The penalty had the least deviance in an inner five-fold cross-validation."
        fusion = "evidential reasoning" if recipe.fusion == "er" else "a weighted mean"
        search = (
            "similarity-based multi-objective optimisation (SMO)"
            if recipe.optimizer == "smo"
            else "the same search"
        )
        return (
            f"The classifiers' calibrated outputs were fused by {fusion}. Their weights and the support "
            f"vector machine's settings were chosen on inner folds by {search}, with {recipe.population} "
            f"solutions and {counted(recipe.generations, 'generation')}."
        )

    @property
    def combination(self) -> str:
        if not self._options.clinical:
            return ""
        return (
            f"Ridge logistic regression combined {joined(self._options.clinical)} with out-of-fold image "
            "scores; a missing clinical value was set to the training average."
        )

    @property
    def operating_point(self) -> str:
        recipe = self._recipe
        for measure, value in (
            ("sensitivity", recipe.fix_sensitivity),
            ("specificity", recipe.fix_specificity),
        ):
            if value is not None:
                return (
                    f"The cut-off was set for a {measure} of {value:g}, on out-of-fold scores within the "
                    "training cases."
                )
        sensitivity, specificity = next(iter(self._study.values())).validation.thresholds
        if sensitivity != specificity:
            return (
                "The cut-off was moved, within the training cases, until sensitivity less specificity was "
                f"about {sensitivity - specificity:+.1f}."
            )
        if recipe.is_lasso:
            return "A score above 0.5, under equal class priors, was called positive."
        used = "their mean" if recipe.average_solutions else "the one with the highest AUC"
        return (
            f"Of the solutions that no other bettered (the Pareto set) and that reached {sensitivity:g} on "
            f"both objectives, {used} was used; where none did, the nearest. A score above 0.5 was called "
            "positive."
        )
