"""A methods section, written from the settings that a study really used."""

from mcmo.features import FeatureSettings
from mcmo.learning import FEWEST_CASES
from mcmo.report.section import Section, sections_of
from mcmo.validation import Folds


class Methods(Section):
    """Each property is a passage. The checklists quote them too."""

    title = "Methods"
    place = 80

    def parts(self) -> list[str]:
        analyses = [section.methods() for section in sections_of(self.study)]
        data = (self.patients, self.features)
        model = (self.preparation, self.algorithm, self.combination)
        statistics = (self.validation, self.uncertainty, *analyses, self.software)
        return [" ".join(filter(None, passages)) for passages in (data, model, statistics)]

    @property
    def patients(self) -> str:
        cohort = self.cohort
        kind = "synthetic " if cohort.synthetic else ""
        phase = f", in the {cohort.phase} phase" if cohort.phase else ""
        return f"The study held {cohort.cases} {kind}cases from {cohort.patients} patients{phase}."

    @property
    def features(self) -> str:
        count = f"Each case had {len(self.cohort.feature_names)} features."
        if self.cohort.extraction is None:
            return f"{count} The table did not say how they were extracted."
        return f"{count} {FeatureSettings.from_dict(self.cohort.extraction).describe()}"

    @property
    def filtering(self) -> str:
        least = self.options.min_icc
        return (
            ""
            if least is None
            else f"Features with an ICC(2,1) under {least:g} in the training cases were dropped."
        )

    @property
    def harmonisation(self) -> str:
        if not (column := self.options.harmonize):
            return ""
        return (
            f"Features were harmonised across {column} by ComBat, fitted to the training cases without their "
            f"labels; a {column} with under {FEWEST_CASES} training cases was left as measured."
        )

    @property
    def missing(self) -> str:
        count = self.cohort.missing_values
        return (
            f"{count} missing feature values were imputed from the training cases."
            if count
            else "No feature value was missing."
        )

    @property
    def scaling(self) -> str:
        if self.study.recipe.scaling == "rank":
            return "Features were replaced by their ranks among the training cases."
        return "Features were z-scored on the training cases."

    @property
    def reduction(self) -> str:
        recipe = self.study.recipe
        screening = ""
        if len(self.cohort.feature_names) > recipe.max_features or recipe.max_correlation < 1:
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
        return f"{screening}An immune search chose features for each classifier, which {kept}."

    @property
    def preparation(self) -> str:
        return " ".join(filter(None, (self.filtering, self.harmonisation, self.missing, self.scaling)))

    @property
    def algorithm(self) -> str:
        return (
            f"The model was MCMO (Chen et al. 2018) with the '{self.study.recipe.preset}' preset: a "
            "support vector machine, logistic regression, linear discriminant analysis, a decision tree, "
            f"nearest neighbours and naive Bayes, each under equal class priors. {self.reduction} "
            f"{self.tuning}"
        )

    @property
    def tuning(self) -> str:
        recipe = self.study.recipe
        fusion = "evidential reasoning" if recipe.fusion == "er" else "a weighted mean"
        return (
            f"Their calibrated outputs were fused by {fusion}, with the weights and the support vector "
            f"machine's settings searched by {recipe.optimizer.upper()} ({recipe.population} solutions, "
            f"{recipe.generations} generations) on inner folds. {self._operating_point()}"
        )

    @property
    def combination(self) -> str:
        if not self.options.clinical:
            return ""
        return (
            f"Ridge logistic regression combined {', '.join(self.options.clinical)} with out-of-fold image "
            "scores; a missing clinical value was set to the training average."
        )

    @property
    def validation(self) -> str:
        if self.study.tested_model:
            return "The saved model was applied to this cohort unchanged, with its own calibration."
        designs = {gene: self._design(result.validation.folds) for gene, result in self.study.items()}
        design = "; ".join(f"{text} for {gene}" for gene, text in designs.items())
        if len(set(designs.values())) == 1:
            design = next(iter(designs.values()))
        tested = any(result.test for result in self.study.values())
        return (
            f"Performance was estimated by {design} (seed {self.options.seed or 0}), with each patient in "
            "one fold and every step above learned inside the training fold. Probabilities came from a "
            "logistic calibration fitted without the fold that it was applied to."
            + (
                " A test set, chosen beforehand, was scored once by the model fitted to the rest."
                if tested
                else ""
            )
        )

    @property
    def uncertainty(self) -> str:
        if self.study.tested_model:
            return "The 95% intervals are Wilson's, from DeLong's variance for the AUC."
        return (
            "The AUC is the mean within folds. The 95% intervals are Wilson's, from per-case variances "
            "(DeLong's for the AUC) doubled for the overlap of the training sets. A model beat chance if "
            "its interval lay above 0.5."
        )

    @property
    def software(self) -> str:
        return (
            f"Software: {', '.join(f'{name} {version}' for name, version in self.study.libraries.items())}."
        )

    def _operating_point(self) -> str:
        sensitivity, specificity = next(iter(self.study.values())).validation.thresholds
        if sensitivity != specificity:
            return (
                f"The cut-off was moved, within the training cases, toward a sensitivity of {sensitivity:g} "
                f"and a specificity of {specificity:g}."
            )
        averaged = self.study.recipe.average_solutions
        used = "their mean" if averaged else "the one with the highest AUC"
        return (
            f"Of the Pareto solutions that met thresholds of {sensitivity:g} on both objectives, {used} was "
            "used; where none met them, the nearest."
        )

    def _design(self, folds: Folds) -> str:
        group = self.options.group
        if group and folds.rounds == 1:
            return f"leaving out one {group} at a time ({len(folds)} folds, weighted by size)"
        together = f", keeping each {group} together" if group else ""
        per_round = len(folds) // folds.rounds
        return f"{folds.rounds} rounds of stratified {per_round}-fold cross-validation{together}"
