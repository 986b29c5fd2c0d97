"""Whether something other than the tumour could explain the result."""

from collections.abc import Iterator

from mcmo.report.parts import Part, Table, interval
from mcmo.report.section import Result, Section


class Confounding(Section):
    title = "Confounding"
    place = 15

    def verdict(self, result: Result) -> Iterator[str]:
        for name, check in result.evaluation.sites.items():
            if not check.predicts_label:
                continue
            alone = f"The {name} alone predicts the label, with an AUC of {check.alone}."
            doubt = f"the label may depend on the {name} alone."
            if not check.within.known:
                yield f"{alone} No {name} has enough of both classes, so {doubt}"
            elif check.explains_model:
                yield (
                    f"{alone} Within one {name} the model is not shown to beat chance (AUC {check.within}), "
                    f"so {doubt} Do not report this as a finding about the tumour."
                )
            else:
                yield f"{alone} Within one {name} the model still beats chance (AUC {check.within})."

    def parts(self) -> Iterator[Part]:
        checks = []
        for result in self.results:
            for name, check in result.evaluation.sites.items():
                checks.append((result.outcome, name, interval(check.alone), interval(check.within)))
        header = ["Outcome", "Column", "AUC of the column alone", "Model's AUC within one level"]
        yield Table("sites", "Does the site or scanner predict the label?", header, checks)
        effects = [(name, *vars(effect).values()) for name, effect in self.cohort.site_effects.items()]
        header = [
            "Column",
            "Levels",
            "Features that differ",
            "Tested",
            "Non-shape features that differ",
            "Non-shape tested",
        ]
        caption = "Kruskal-Wallis tests before any harmonisation, at a false discovery rate of 5%."
        yield Table("site-effects", "Features by site and scanner", header, effects, caption)
