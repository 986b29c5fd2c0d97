"""Choosing the CT and the tumour, and going to draw it."""

from collections.abc import Callable

import slicer

from ...controls import Form, Panel, comboBox, section, setItems
from ...scene.contents import SegmentContents
from ...scene.segments import nameOf, nodesOfKind, sourceVolume
from ...session import Session
from .extent import ExtentForm

_VOLUME, _SEGMENTATION = "vtkMRMLScalarVolumeNode", "vtkMRMLSegmentationNode"


class CaseSection(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._seen: dict[str, list[slicer.vtkMRMLNode]] = {}
        self._contents = SegmentContents()
        self._titles: dict[str, str] = {}
        self._volume = self._nodeSelector(_VOLUME, "Choose a CT", session.setVolume)
        self._segmentation = self._nodeSelector(_SEGMENTATION, "None yet", session.setSegmentation)
        # qMRMLSegmentSelectorWidget would pick the first segment by itself, which is usually the kidney.
        self._segment = comboBox(lambda segmentId: session.choose(segmentId=segmentId, lesion=""))
        form = Form(session, "Case")
        form.addRow("CT", self._volume, "A contrast-enhanced CT, in Hounsfield units.")
        form.addRow("Segmentation", self._segmentation, "The segmentation that holds the tumour's outline.")
        form.addRow("Tumour", self._segment, "The segment to measure: the whole tumour, without the kidney.")
        ExtentForm(session, form, lambda: self._titles)
        tip = "Draw or correct the tumour's outline."
        edit = self.button("Open Segment Editor", tip, self._openEditor, self._whyNoEditor)
        self.widget = section("Case", form, self.notice(self._doubt), edit, self.status, collapsed=False)

    def setMRMLScene(self, scene: slicer.vtkMRMLScene | None) -> None:
        self._volume.setMRMLScene(scene)
        self._segmentation.setMRMLScene(scene)

    def redraw(self) -> None:
        session = self.session
        self._chooseTheObvious(_VOLUME, session.setVolume)
        self._chooseTheObvious(_SEGMENTATION, session.setSegmentation)
        for selector, node in ((self._volume, session.volume), (self._segmentation, session.segmentation)):
            if selector.currentNode() is not node:  # setting it closes an open list
                selector.setCurrentNode(node)
        # Out of sight, as at each stroke in the Segment Editor, the segments are not measured.
        volume = session.volume if self.widget.visible else None
        self._titles = self._contents.titles(volume, session.segmentation)
        prompt = {} if session.segmentId else {"": "Choose the tumour" if self._titles else "None yet"}
        setItems(self._segment, prompt | self._titles, session.segmentId)

    def _nodeSelector(self, kind: str, empty: str, choose: Callable[..., None]) -> slicer.qMRMLNodeComboBox:
        selector = slicer.qMRMLNodeComboBox()
        selector.nodeTypes = [kind]
        selector.showChildNodeTypes = selector.addEnabled = selector.removeEnabled = False
        selector.noneEnabled = True
        selector.noneDisplay = empty
        # When its node is deleted it moves to a neighbour, perhaps another patient. Only the user may choose.
        selector.connect("nodeActivated(vtkMRMLNode*)", lambda node: choose(node))
        selector.connect("currentNodeChanged(vtkMRMLNode*)", self.session.changed)
        return selector

    def _chooseTheObvious(self, kind: str, choose: Callable[..., None]) -> None:
        """A node needs no choosing when it arrives as the only one of its kind."""
        nodes = nodesOfKind(kind)
        if len(nodes) == 1 and nodes[0] not in self._seen.get(kind, ()):
            choose(nodes[0])
        self._seen[kind] = nodes

    def _doubt(self) -> str:
        volume, segmentation, _ = self.session.tumour
        drawnOn = sourceVolume(segmentation) if segmentation and volume else None
        if self.session.sceneProblem or drawnOn is None or drawnOn is volume:
            return self.session.sceneProblem
        return f"This segmentation was drawn on {nameOf(drawnOn)}. Check that it fits the chosen CT."

    def _whyNoEditor(self) -> str:
        return "" if self.session.volume else "Load a CT and choose it first."

    def _openEditor(self) -> None:
        session = self.session
        if session.segmentation is None:
            node = slicer.mrmlScene.AddNewNodeByClass(_SEGMENTATION)
            node.CreateDefaultDisplayNodes()
            node.SetReferenceImageGeometryParameterFromVolumeNode(session.volume)
            node.GetSegmentation().AddEmptySegment("", "Tumour")
            session.setSegmentation(node)
        slicer.util.selectModule("SegmentEditor")
        editor = slicer.util.getModuleWidget("SegmentEditor").editor
        editor.setSegmentationNode(session.segmentation)
        editor.setSourceVolumeNode(session.volume)
        if session.segmentId:
            editor.setCurrentSegmentID(session.segmentId)
