"""What Slicer builds when the module is opened."""

from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget

from .logic import MCMORadiogenomicsLogic


class MCMORadiogenomicsWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from .panels.sidePanel import SidePanel  # not at Slicer's start-up

        super().setup()
        self.logic = MCMORadiogenomicsLogic()
        self.panel = SidePanel(self.logic)
        for section in self.panel.sections:
            self.layout.addWidget(section)
        self.layout.addStretch(1)

    def enter(self) -> None:
        """Files may have changed while another module was open."""
        self.panel.session.changed()

    def cleanup(self) -> None:
        if hasattr(self, "panel"):
            self.panel.close()
