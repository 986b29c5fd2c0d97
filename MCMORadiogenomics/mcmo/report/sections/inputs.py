"""Which files the study read."""

from mcmo.report.parts import Table
from mcmo.report.section import Section


class Inputs(Section):
    title = "Inputs"
    place = 90

    def parts(self) -> list[Table]:
        return [
            Table(
                "inputs",
                "Files",
                ["File", "SHA-256"],
                [(file.role, file.sha256) for file in self.study.inputs],
            )
        ]
