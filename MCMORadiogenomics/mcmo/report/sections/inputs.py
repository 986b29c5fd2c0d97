"""Which files the study read."""

from collections.abc import Iterator

from mcmo.base import counted
from mcmo.report.parts import Part, Table
from mcmo.report.section import Section


class Inputs(Section):
    title = "Inputs"
    place = 90

    def parts(self) -> Iterator[Part]:
        yield Table(
            "inputs", "", ["File", "SHA-256"], [(file.role, file.sha256) for file in self.study.inputs]
        )
        unshown = len(self.study.notes) - len(self.study.cautions)
        if unshown:
            yield (
                f"The run made {counted(unshown, 'note')} on its inputs. Notes can name "
                "patients, so they are in the terminal and the study record, and not here."
            )
