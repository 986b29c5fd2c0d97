"""What a study found, in plain words."""

from mcmo.report.wording import chance_phrase
from mcmo.study import RIVAL_NAMES, Evaluation, SiteCheck, Study
from mcmo.validation import PermutationTest

_SIGNIFICANT = 0.05


def verdict(gene: str, evaluation: Evaluation) -> list[str]:
    """Sentences, the headline first."""
    sentences = [_headline(gene, evaluation)]
    sentences += [_site(name, check) for name, check in evaluation.sites.items() if check.predicts_label]
    if test := evaluation.test:
        sentences.append(
            f"On the test set of {test.cases} cases the AUC is {test.metrics['auc']}: {chance_phrase(test)}."
        )
    if evaluation.permutation:
        sentences.append(_permutation(evaluation.permutation))
    return [*sentences, *_added_value(evaluation), *_rivals(evaluation)]


def cohort_findings(study: Study) -> list[str]:
    """What holds for the cohort, whichever the label."""
    return [
        f"{effect.differing} of {effect.tested} features differ by {name}"
        + (", before harmonisation." if name == study.options.harmonize else ".")
        for name, effect in study.cohort.site_effects.items()
    ]


def _headline(gene: str, evaluation: Evaluation) -> str:
    validation = evaluation.validation
    model = "combined clinical and image model" if "clinical" in evaluation.rivals else "model"
    finding = "beats chance" if validation.beats_chance else "is not shown to beat chance"
    if validation.beats_chance and evaluation.confounders:
        finding += f", but perhaps only by recognising the {' or '.join(evaluation.confounders)}"
    where = "cross-validation" if validation.folds.refitted else "external validation"
    return (
        f"The {model} for {gene} {finding}: AUC {evaluation.auc} in {where} on {validation.cases} cases, "
        f"{validation.mutants} of them mutant."
    )


def _permutation(test: PermutationTest) -> str:
    shuffles = len(test.shuffled_aucs)
    sentence = f"Of {shuffles} shuffles of the labels, {test.reached} did as well: p = {test.p_value:.2g}."
    too_few = not test.reached and test.p_value > _SIGNIFICANT
    return f"{sentence} It takes 19 shuffles to reach p = 0.05." if too_few else sentence


def _site(name: str, check: SiteCheck) -> str:
    alone = f"The {name} alone predicts the label, with an AUC of {check.alone}."
    if not check.within.known:
        return f"{alone} No {name} has enough of both classes, so the label may depend on the {name} alone."
    if check.explains_model:
        return (
            f"{alone} Within one {name} the model is not shown to beat chance (AUC {check.within}), so the "
            f"label may depend on the {name} alone. Do not report this as a finding about the tumour."
        )
    return f"{alone} Within one {name} the model still beats chance, with an AUC of {check.within}."


def _added_value(evaluation: Evaluation) -> list[str]:
    if "clinical" not in evaluation.rivals:
        return []
    clinical, image = (evaluation.rivals[name].comparison for name in ("clinical", "image"))
    finding = {"better": "adds to", "worse": "does worse than", "unclear": "is not shown to add to"}
    return [
        f"The clinical variables alone give an AUC of {clinical.metrics['auc']}, and the image alone "
        f"{image.metrics['auc']}. Imaging {finding[clinical.outcome]} the clinical variables: it changes "
        f"their AUC by {clinical.advantage['auc']:+.3f}."
    ]


def _rivals(evaluation: Evaluation) -> list[str]:
    rivals = {name: rival for name, rival in evaluation.rivals.items() if name not in ("clinical", "image")}
    if not rivals:
        return []
    sentences = []
    for outcome in ("better", "worse"):
        if names := [RIVAL_NAMES[name] for name, r in rivals.items() if r.comparison.outcome == outcome]:
            sentences.append(f"MCMO is {outcome} than: {'; '.join(names)}.")
    if unclear := sum(rival.comparison.outcome == "unclear" for rival in rivals.values()):
        sentences.append(
            f"The data cannot tell MCMO from {unclear} of the {len(rivals)} models compared with it."
        )
    return sentences
