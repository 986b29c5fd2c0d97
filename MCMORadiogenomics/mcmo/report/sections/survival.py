"""Survival by held-out prediction."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mcmo.report.parts import BLUE, ORANGE, Part, Picture, Table, interval, p_phrase, p_value
from mcmo.report.section import Result, Section, shortened
from mcmo.study import Survival
from mcmo.validation import CUT, kaplan_meier


class SurvivalByPrediction(Section):
    title = "Survival by prediction"
    place = 45

    def verdict(self, result: Result) -> Iterator[str]:
        for one in filter(None, (result, result.test)):
            survival = one.evaluation.finding(Survival)
            if survival is None:
                continue
            found, where = survival.prognosis, "" if one is result else " in the test set"
            if found is None:
                yield f"Too few patients{where} had an event to analyse survival."
                continue
            adjusted = (
                f", and {found.adjusted_hazard_ratio} beside size"
                if found.adjusted_hazard_ratio.known
                else ""
            )
            yield (
                f"For {self.options.survival[1]}{where} ({found.events} events in {found.patients} "
                "patients), the hazard ratio per standard deviation of the score is "
                f"{found.hazard_ratio}{adjusted}."
            )

    def parts(self) -> Iterator[Part]:
        body = []
        for result, survival in self.found(Survival):
            found = survival.prognosis
            if found is None:
                continue
            alone = interval(found.hazard_ratio), p_value(found.p_value)
            adjusted = interval(found.adjusted_hazard_ratio), p_value(found.adjusted_p_value)
            others = interval(found.c_index), p_value(found.log_rank_p)
            body.append([result.title, found.patients, found.events, *alone, *adjusted, *others])
            caption = "Patients by their held-out call. Ticks mark a last visit with no event."
            draw = partial(self._curves, result, survival, found.log_rank_p)
            yield Picture(result.key("survival"), "Kaplan-Meier curves", caption, draw, (5.6, 3.8))
        header = [
            "Outcome",
            "Patients",
            "Events",
            "Hazard ratio",
            "p",
            "Hazard ratio beside size",
            "p beside size",
            "C-index",
            "Log-rank p",
        ]
        caption = (
            "Hazard ratios are Cox's, per standard deviation of the held-out score. The C-index is the "
            "share of pairs in which the patient with the higher score had the earlier event; 0.5 is chance."
        )
        yield Table("survival", "Cox regression", header, body, caption, sideways=True)

    def methods(self) -> str:
        found = self.found(Survival)
        if not found:
            return ""
        time, event = self.options.survival
        sized = any(np.isfinite(survival.sizes).any() for _, survival in found)
        beside = ", alone and beside the cube root of the tumour's size" if sized else ""
        return (
            f"Survival ({time}, {event}) played no part in training. Each patient's mean held-out score was "
            f"related to it by Cox regression with Efron's rule for ties{beside}, and by Harrell's C-index. "
            "The calls were compared by Kaplan-Meier curves and the log-rank test."
        )

    def _curves(self, result: Result, survival: Survival, log_rank_p: float, figure: Any) -> None:
        patients = survival.by_patient(result.evaluation.patient_ids, result.evaluation.validation.scores)
        axes = figure.add_axes((0.23, 0.3, 0.73, 0.62))
        axes.set_title(f"{shortened(result.title, 30)}: log-rank {p_phrase(log_rank_p)}")
        time, event = (shortened(name, 24) for name in self.options.survival)
        axes.set(
            xlabel=time,
            ylabel=f"Share without {event}",
            xlim=(0, 1.02 * patients["time"].max() or 1),
            ylim=(0, 1.02),
        )
        ticks = [tick for tick in axes.get_xticks() if tick <= axes.get_xlim()[1]]
        axes.text(-0.05, -0.26, "At risk", ha="right", weight="bold", transform=axes.transAxes)
        sides = (
            ("Screens negative", BLUE, "-", -0.34, False),
            ("Screens positive", ORANGE, "--", -0.42, True),
        )
        for name, colour, line, height, positive in sides:
            side = patients[(patients["score"] > CUT) == positive]
            if side.empty:
                continue
            times, shares = kaplan_meier(side["time"].to_numpy(), side["event"].to_numpy())
            axes.step(times, shares, where="post", color=colour, linestyle=line, label=name)
            censored = np.isin(times, side["time"][~side["event"]])
            axes.plot(times[censored], shares[censored], "|", color=colour, markersize=5)
            axes.text(-0.05, height, name, ha="right", color=colour, fontsize=8, transform=axes.transAxes)
            for tick in ticks:
                axes.text(
                    tick,
                    height,
                    (side["time"] >= tick).sum(),
                    ha="center",
                    transform=axes.get_xaxis_transform(),
                )
        axes.legend(loc="lower left")
