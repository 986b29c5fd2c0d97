"""Case: the CT and the tumour that Predict and Cohort work on."""

from collections.abc import Callable

import slicer

from MCMORadiogenomicsLib.panels.controls import Notice, comboBox, section, setItems
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.scene.segments import segmentNames, sourceVolume
from MCMORadiogenomicsLib.session import Session

_VOLUME, _SEGMENTATION = "vtkMRMLScalarVolumeNode", "vtkMRMLSegmentationNode"


class CasePanel:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._seen: dict[str, list[slicer.vtkMRMLNode]] = {}
        self._volume = self._nodeSelector(_VOLUME, "Choose a CT", session.setVolume)
        self._segmentation = self._nodeSelector(_SEGMENTATION, "None yet", session.setSegmentation)
        # qMRMLSegmentSelectorWidget would pick the first segment by itself, which is usually the kidney.
        self._segment = comboBox()
        self._segment.connect(
            "activated(int)", lambda index: session.choose(segmentId=self._segment.itemData(index))
        )
        form = Form(session)
        form.addRow("CT", self._volume, "A contrast-enhanced CT, in Hounsfield units.")
        form.addRow("Segmentation", self._segmentation, "The segmentation that holds the tumour's outline.")
        form.addRow("Tumour", self._segment, "The segment to measure: the whole tumour, without the kidney.")
        status = Status(session)
        self._edit = status.button(
            "Open Segment Editor", "Draw or correct the tumour's outline.", self._openEditor
        )
        self._notice = Notice()
        self.widget = section("Case", form.widget, self._notice.widget, self._edit.widget, status.widget)
        session.onChange(self._show)

    def setMRMLScene(self, scene: slicer.vtkMRMLScene | None) -> None:
        self._volume.setMRMLScene(scene)
        self._segmentation.setMRMLScene(scene)

    def _nodeSelector(
        self, className: str, empty: str, choose: Callable[..., None]
    ) -> slicer.qMRMLNodeComboBox:
        selector = slicer.qMRMLNodeComboBox()
        selector.nodeTypes = [className]
        selector.showChildNodeTypes = selector.addEnabled = selector.removeEnabled = False
        selector.noneEnabled = True
        selector.noneDisplay = empty
        # When its node is deleted it moves to a neighbour, perhaps another patient. Only the user may choose.
        selector.connect("nodeActivated(vtkMRMLNode*)", lambda node: choose(node))
        selector.connect("currentNodeChanged(vtkMRMLNode*)", self._session.changed)
        return selector

    def _show(self) -> None:
        session = self._session
        self._chooseTheObvious()
        self._volume.setCurrentNode(session.volume)
        self._segmentation.setCurrentNode(session.segmentation)
        names = segmentNames(session.segmentation)
        prompt = {} if session.segmentId else {"": "Choose the tumour" if names else "None yet"}
        setItems(self._segment, prompt | names, session.segmentId)
        self._edit.disableBecause("" if session.volume else "Load a CT and choose it first.")
        drawnOn = sourceVolume(session.segmentation) if session.segmentation else None
        mismatch = ""
        if drawnOn and session.volume and drawnOn is not session.volume:
            mismatch = (
                f"This segmentation was drawn on {drawnOn.GetName()}. Check that it fits the chosen CT."
            )
        self._notice.show(session.sceneProblem or mismatch)

    def _chooseTheObvious(self) -> None:
        """A node needs no choosing when it arrives as the only one of its kind."""
        session = self._session
        for className, choose in ((_VOLUME, session.setVolume), (_SEGMENTATION, session.setSegmentation)):
            nodes = [
                node
                for node in slicer.util.getNodesByClass(className)
                if node.GetClassName() == className and not node.GetHideFromEditors()
            ]
            if len(nodes) == 1 and nodes[0] not in self._seen.get(className, ()):
                choose(nodes[0])
            self._seen[className] = nodes

    def _openEditor(self) -> None:
        session = self._session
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
