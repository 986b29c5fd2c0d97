"""Results as table and plot nodes. They are for display: Slicer saves a table with six digits only."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import slicer
import vtk
from numpy.typing import ArrayLike

from mcmo.features import describe_feature

from .segments import ROLE, nameOf

if TYPE_CHECKING:
    from mcmo.model import Model

FEATURES, PARTS, ROC, PARETO = "Features", "Parts", "ROC", "Pareto"

_OUT_OF_DATE = " (out of date)"
_GREY = (0.55, 0.55, 0.55)
_COLOURS = ((0.0, 0.45, 0.70), (0.84, 0.37, 0.0), (0.0, 0.62, 0.45), (0.80, 0.47, 0.65), (0.90, 0.62, 0.0))
_Series = slicer.vtkMRMLPlotSeriesNode


def findOutput(role: str, className: str) -> slicer.vtkMRMLNode | None:
    return next(
        (node for node in slicer.util.getNodesByClass(className) if node.GetAttribute(ROLE) == role), None
    )


def writeFeatureTable(features: Mapping[str, float], title: str) -> None:
    names, values, units, meanings = (
        vtk.vtkStringArray(),
        vtk.vtkDoubleArray(),
        vtk.vtkStringArray(),
        vtk.vtkStringArray(),
    )
    for name, value in features.items():
        feature = describe_feature(name)
        names.InsertNextValue(name)
        values.InsertNextValue(value)
        units.InsertNextValue(feature.unit if feature else "")
        meanings.InsertNextValue(feature.title if feature else "")
    node = findOutput(FEATURES, "vtkMRMLTableNode") or _add("vtkMRMLTableNode", title, FEATURES)
    with slicer.util.NodeModify(node):
        node.SetName(title)
        node.RemoveAllColumns()
        for header, column in {"Feature": names, "Value": values, "Unit": units, "Meaning": meanings}.items():
            column.SetName(header)
            node.AddColumn(column)
        node.SetUseColumnTitleAsColumnHeader(True)
        node.SetLocked(True)


def markOutOfDate(role: str) -> None:
    """By its name. Parts are also hidden."""
    if node := findOutput(role, "vtkMRMLStorableNode"):
        node.SetName(nameOf(node).removesuffix(_OUT_OF_DATE) + _OUT_OF_DATE)
        if role == PARTS:
            node.SetDisplayVisibility(False)


def showFeatureTable() -> None:
    node = findOutput(FEATURES, "vtkMRMLTableNode")
    if layout := slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode"):
        layout.SetViewArrangement(
            slicer.modules.tables.logic().GetLayoutWithTable(layout.GetViewArrangement())
        )
    slicer.app.applicationLogic().GetSelectionNode().SetActiveTableID(node.GetID() if node else None)
    slicer.app.applicationLogic().PropagateTableSelection()


def showChart(chart: slicer.vtkMRMLPlotChartNode) -> None:
    slicer.modules.plots.logic().ShowChartInLayout(chart)


def plotRoc(model: "Model") -> slicer.vtkMRMLPlotChartNode:
    chart = _newChart(ROC, f"{model.name}: ROC on held-out cases", "1 - specificity", "Sensitivity")
    for index, (name, gene) in enumerate(model.genes.items()):
        roc, auc = gene.validation.roc, gene.validation.metrics["auc"]
        x, y = [0, *roc.false_positive_rate], [0, *roc.sensitivity]
        _addSeries(
            chart, f"{name}, AUC {auc}", x, y, _COLOURS[index % len(_COLOURS)], line=_Series.LineStyleSolid
        )
    _addSeries(chart, "Chance", [0, 1], [0, 1], _GREY, line=_Series.LineStyleDash)
    return chart


def plotPareto(model: "Model") -> slicer.vtkMRMLPlotChartNode:
    title = f"{model.name}: Pareto set within the training cases"
    chart = _newChart(PARETO, title, "Specificity objective", "Sensitivity objective")
    for index, (name, gene) in enumerate(model.genes.items()):
        pareto, chosen, colour = gene.ensemble.pareto, gene.ensemble.chosen, _COLOURS[index % len(_COLOURS)]
        x, y = pareto.specificity, pareto.sensitivity
        _addSeries(chart, f"{name} solutions", x, y, colour, marker=_Series.MarkerStyleCircle)
        points = _addSeries(
            chart, f"{name} chosen", x[chosen], y[chosen], colour, marker=_Series.MarkerStyleDiamond
        )
        points.SetMarkerSize(16)
    sensitivity, specificity = gene.ensemble.thresholds
    corner = [specificity, specificity, 1], [1, sensitivity, sensitivity]
    _addSeries(chart, "Thresholds", *corner, _GREY, line=_Series.LineStyleDash)
    return chart


def _newChart(role: str, title: str, xTitle: str, yTitle: str) -> slicer.vtkMRMLPlotChartNode:
    """It takes the place of the last chart of its kind."""
    for className in ("vtkMRMLPlotChartNode", "vtkMRMLPlotSeriesNode", "vtkMRMLTableNode"):
        while old := findOutput(role, className):
            slicer.mrmlScene.RemoveNode(old)
    chart = _add("vtkMRMLPlotChartNode", title, role)
    chart.SetTitle(title)
    chart.SetXAxisTitle(xTitle)
    chart.SetYAxisTitle(yTitle)
    chart.SetXAxisRangeAuto(False)
    chart.SetYAxisRangeAuto(False)
    chart.SetXAxisRange(0, 1.02)
    chart.SetYAxisRange(0, 1.02)
    return chart


def _addSeries(
    chart: slicer.vtkMRMLPlotChartNode,
    name: str,
    x: ArrayLike,
    y: ArrayLike,
    colour: tuple[float, float, float],
    *,
    line: int = _Series.LineStyleNone,
    marker: int = _Series.MarkerStyleNone,
) -> slicer.vtkMRMLPlotSeriesNode:
    role = chart.GetAttribute(ROLE)
    table = _add("vtkMRMLTableNode", f"{role}: {name}", role)
    columns = [chart.GetXAxisTitle(), chart.GetYAxisTitle()]
    slicer.util.updateTableFromArray(table, [np.array(x, float), np.array(y, float)], columns)
    series = _add("vtkMRMLPlotSeriesNode", name, role)
    series.SetPlotType(_Series.PlotTypeScatter)
    series.SetAndObserveTableNodeID(table.GetID())
    series.SetXColumnName(columns[0])
    series.SetYColumnName(columns[1])
    series.SetColor(*colour)
    series.SetLineStyle(line)
    series.SetMarkerStyle(marker)
    chart.AddAndObservePlotSeriesNodeID(series.GetID())
    return series


def _add(className: str, name: str, role: str) -> slicer.vtkMRMLNode:
    node = slicer.mrmlScene.AddNewNodeByClass(className, name)
    node.SetAttribute(ROLE, role)
    return node
