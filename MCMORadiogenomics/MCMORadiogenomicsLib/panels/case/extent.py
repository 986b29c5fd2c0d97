"""Which lesion of the tumour's segment is measured, and which segment is its kidney."""

from collections.abc import Callable, Hashable
from contextlib import suppress

from mcmo.base import InputError
from mcmo.imaging import NO_KIDNEY, named_like_kidney

from ...controls import Form, Panel
from ...scene.contents import millilitres
from ...scene.segments import fingerprint
from ...session import Session


class ExtentForm(Panel):
    """Its rows appear only for a segment with several lesions, and a segmentation with other segments."""

    def __init__(self, session: Session, form: Form, segmentTitles: Callable[[], dict[str, str]]) -> None:
        super().__init__(session)
        self._form, self._segmentTitles = form, segmentTitles
        self._counted: Hashable = None
        self._lesionsMl: tuple[float, ...] = ()
        tip = "The segment has separate lesions. Measured together, they would count as one large tumour."
        form.choice("Lesion", "lesion", tip, self._lesions)
        tip = "The kidney's outline gives the exophytic share, the contact area and the ratio to the kidney."
        form.choice("Kidney", "kidneyId", tip, self._kidneys)

    def redraw(self) -> None:
        if not self._form.widget.visible:  # or each stroke in the Segment Editor would wait for this
            return
        state = None if self.session.whyNoCase() else fingerprint(*self.session.tumour)
        if state != self._counted:
            from ...scene.tumour import Tumour  # SimpleITK is slow to import

            self._counted, self._lesionsMl = state, ()
            with suppress(InputError):  # measuring will say why
                self._lesionsMl = Tumour(*self.session.tumour).lesionsMl() if state else ()
            if state and self.choices.lesion not in ("", *self._lesions()):
                self.session.choose(lesion="")

    def _lesions(self) -> dict[str, str]:
        if len(self._lesionsMl) < 2:
            return {}
        largest, *others = self._lesionsMl
        lesions = {"": f"The largest of {len(self._lesionsMl)} ({millilitres(largest)})"}
        for number, volume in enumerate(others, 2):
            lesions[str(number)] = f"Lesion {number} ({millilitres(volume)})"
        return lesions | {"all": f"All as one ({millilitres(sum(self._lesionsMl))})"}

    def _kidneys(self) -> dict[str, str]:
        others = dict(self._segmentTitles())
        if others.pop(self.session.segmentId, None) is None or not others:
            return {}
        if any(map(named_like_kidney, others.values())):
            return {"": "Found by its name", **others, NO_KIDNEY: "None"}
        return {"": "Not chosen", **others}
