"""How well the features agree between readings of one tumour."""

from collections.abc import Iterator

import numpy as np

from mcmo.report.parts import Part, Table, number
from mcmo.report.section import Section


class Readings(Section):
    title = "Agreement between readings"
    place = 60

    def parts(self) -> Iterator[Part]:
        agreement = self.cohort.agreement
        if agreement:
            order = np.argsort(agreement.icc, kind="stable")
            body = [(self.cohort.feature_names[i], number(agreement.icc[i], ".3f")) for i in order]
            caption = "The intraclass correlation is 1 where readings agree fully."
            yield Table(
                "agreement",
                "The least reproducible features",
                ["Feature", "ICC(2,1)"],
                body,
                caption,
                most_shown=8,
            )

    def methods(self) -> str:
        agreement = self.cohort.agreement
        if agreement is None or not np.isfinite(agreement.icc).any():
            return ""
        icc = agreement.icc[np.isfinite(agreement.icc)]
        dice = f"The median Dice overlap was {np.median(agreement.dice):.2f}. " if len(agreement.dice) else ""
        return (
            f"{agreement.cases} tumours had further readings, and only primary readings were modelled. {dice}"
            f"The median intraclass correlation, ICC(2,1), was {np.median(icc):.2f}, and "
            f"{(icc >= 0.75).sum()} of {len(icc)} features reached 0.75."
        )
