"""A methods section, written from what a study really did."""

from collections import Counter

from mcmo.base import counted
from mcmo.features import FeatureSettings, is_unenhanced
from mcmo.report.learner import Learner
from mcmo.report.parts import joined
from mcmo.report.section import Result, Section, sections_of
from mcmo.study import Setting
from mcmo.validation import FEWEST_PER_CLASS, Folds


class Methods(Section):
    """Each property is a passage. The checklists quote them too."""

    title = "Methods"
    place = 80

    def parts(self) -> list[str]:
        learner = Learner(self.study)
        analyses = [section.methods() for section in sections_of(self.study)]
        data = (self.patients, self.outcomes, self.phases, self.features)
        preparation = (learner.filtering, learner.harmonisation, self.missing, learner.scaling)
        model = (*preparation, learner.algorithm, learner.combination, learner.operating_point)
        design = (self.cross_validation, self.test_set, self.uncertainty)
        paragraphs = (data, model, design, (*analyses, self.software))
        return [" ".join(filter(None, passages)) for passages in paragraphs]

    @property
    def patients(self) -> str:
        kind = "synthetic patient" if self.cohort.synthetic else "patient"
        sentences = []
        for result in self.results:
            parts = []
            for one in filter(None, (result, result.test)):
                summary = one.evaluation.summary
                tumours = f" with {summary.cases} tumours" if summary.cases > summary.patients else ""
                positives = f"{summary.positives} {one.evaluation.classes.positive}"
                use = "testing" if one.is_test else "development"
                parts.append(f"{counted(summary.patients, kind)}{tumours} ({positives}) for {use}")
            sentences.append(f"The analysis of {result.outcome} used {joined(parts)}.")
        return " ".join(sentences)

    @property
    def outcomes(self) -> str:
        sentences = []
        for evaluation in self.study.values():
            classes = evaluation.classes
            if classes.positive_values:
                sentences.append(
                    f"The positive class was {classes.positive}, and the negative class {classes.negative}."
                )
        return " ".join([*sentences, "Patients with no label were left out."])

    @property
    def phases(self) -> str:
        if self.cohort.phase:
            phases = self.cohort.phase.split(",")
            if len(phases) == 1:
                return f"Features came from the {phases[0]} phase."
            kinds = " (enhancement and washout)" if any(map(is_unenhanced, phases)) else ""
            return (
                f"Features came from the {joined(phases)} phases, side by side, with the changes in "
                f"attenuation between them{kinds}. Patients who lacked a phase were left out."
            )
        if not self.found(Setting):
            return ""
        patients: Counter[str] = Counter()
        result = max(self.results, key=lambda result: result.evaluation.validation.cases)
        for one in filter(None, (result, result.test)):
            setting = one.evaluation.finding(Setting)
            patients.update(setting.phases if setting else {})
        if len(patients) < 2:
            return "" if patients.keys() - {""} else "The contrast phase was not stated."
        counts = [
            f"{count} {name if count > 1 and name else 'other or unstated'}"
            for name, count in patients.most_common()
        ]
        whose = f" for {result.outcome}" if len(self.results) > 1 else ""
        return f"Contrast phases were mixed{whose}: {joined(counts)}."

    @property
    def features(self) -> str:
        count = f"Each tumour had {len(self.cohort.feature_names)} features."
        if self.cohort.carried_outlines:
            count += " Scans with no outline took it from another phase, by a local translation."
        if self.cohort.extraction is None:
            return f"{count} The table did not say how they were extracted."
        return f"{count} {FeatureSettings.from_dict(self.cohort.extraction).describe()}"

    @property
    def missing(self) -> str:
        counts = [setting.missing_values for _, setting in self.found(Setting)] or [
            self.cohort.missing_values
        ]
        return (
            "Missing feature values were imputed from the training cases."
            if any(counts)
            else "No feature value was missing."
        )

    @property
    def cross_validation(self) -> str:
        if self.study.tested_model:
            return ""
        designs = {
            outcome: self._design(evaluation.validation.folds) for outcome, evaluation in self.study.items()
        }
        design = "; ".join(f"{text} for {outcome}" for outcome, text in designs.items())
        if len(set(designs.values())) == 1:
            design = next(iter(designs.values()))
        return (
            f"Performance was estimated by {design} (seed {self.options.seed or 0}). Each patient's rows, "
            "and any near copies, stayed in one fold, and every step above was learned inside the training "
            "fold. Probabilities came from a logistic calibration fitted without the fold that it was "
            "applied to."
        )

    @property
    def tests(self) -> list[Result]:
        return [result for result in self.with_tests if result.is_test]

    @property
    def new_sources(self) -> list[str]:
        """The columns of sites or scanners in which no test patient has a value that training had."""
        columns = []
        for result, setting in self.found(Setting):
            patients = result.evaluation.summary.patients
            columns += [name for name, new in setting.from_new_sources.items() if new == patients]
        return list(dict.fromkeys(columns))

    @property
    def test_set(self) -> str:
        if not self.tests:
            return ""
        if self.study.tested_model:
            sentences = ["The saved model was applied to this cohort unchanged, with its own calibration."]
        else:
            sentences = [
                "A test set, chosen beforehand, was scored once by the model fitted to the other patients."
            ]
        if self.new_sources:
            sentences.append(
                f"Every test patient came from a {joined(self.new_sources)} that training did not have."
            )
        setting, patients = (
            self.tests[0].evaluation.finding(Setting),
            self.tests[0].evaluation.summary.patients,
        )
        for column, new in setting.from_new_sources.items() if setting else ():
            if column not in self.new_sources:
                sentences.append(
                    f"{new or 'None'} of the {patients} test patients came from a {column} that training did "
                    "not have."
                )
        if setting and setting.harmonised == 0:
            sentences.append(
                f"No test case was harmonised, as training had too few cases of its {self.options.harmonize}."
            )
        elif setting and setting.harmonised:
            sentences.append(
                f"{setting.harmonised} of the {patients} test patients were harmonised with the training "
                "estimates."
            )
        return " ".join(sentences)

    @property
    def uncertainty(self) -> str:
        sentences = []
        if not self.study.tested_model:
            sentences.append(
                "In cross-validation the AUC is the mean within folds, and 95% intervals have Wilson's "
                "form, with per-patient variances (DeLong's for the AUC) doubled for the overlap of the "
                "training sets."
            )
        if any(not result.evaluation.validation.folds.independent for result in self.tests):
            sentences.append(
                "In the test set, 95% intervals have Wilson's form, with variances that allow for a "
                "patient's several rows."
            )
        elif self.tests:
            sentences.append(
                "In the test set, 95% intervals are Wilson's for proportions and DeLong's for the AUC."
            )
        sentences.append(
            "A model beat chance if its AUC's interval lay above 0.5 and no confounder explained it."
        )
        if self.tests:
            sentences.append(
                f"A test also needed {FEWEST_PER_CLASS} patients in each class, and a rank test with p < "
                "0.05."
            )
        return " ".join(sentences)

    @property
    def software(self) -> str:
        return (
            f"Software: {', '.join(f'{name} {version}' for name, version in self.study.libraries.items())}."
        )

    def _design(self, folds: Folds) -> str:
        group = self.options.group
        if group and folds.rounds == 1:
            return f"leaving out one {group} at a time ({len(folds)} folds, weighted by size)"
        together = f", keeping each {group} together" if group else ""
        return (
            f"{folds.rounds} rounds of stratified {len(folds) // folds.rounds}-fold "
            f"cross-validation{together}"
        )
