"""The host must refuse what PythonQt would refuse, or silently get wrong. Else other tests prove little."""

import pytest
import slicer


@pytest.fixture
def qt(host):
    import qt

    return qt


@pytest.mark.parametrize(
    "mistake",
    [
        "qt.QLabel('a').text()",
        "qt.QComboBox().count()",
        "qt.QLabel(text='a')",
        "qt.QLabel().tooltip = 'typo'",
        "qt.QLabel().text = None",
        "qt.QComboBox().count = 3",
        "qt.QComboBox().addItems({'a': 1}.keys())",
        "qt.QPushButton().connect('clickd()', print)",
        "qt.QProcess().connect('finished(int,ExitStatus)', print)",
        "slicer.qMRMLNodeComboBox().currentText",
        "class Mine(qt.QLabel): pass",
    ],
)
def test_a_call_that_fails_in_slicer_fails_here(qt, mistake):
    with pytest.raises((AttributeError, TypeError, ValueError)):
        exec(mistake, {"qt": qt, "slicer": slicer})


def test_a_slot_gets_as_many_of_the_named_signals_arguments_as_it_takes(qt):
    button, calls = qt.QPushButton(), []
    button.connect("clicked()", lambda *arguments: calls.append(arguments))
    button.connect("clicked(bool)", lambda: calls.append("none"))
    button.connect("clicked(bool)", lambda checked="default": calls.append(checked))
    button.click()
    assert calls == [(), "none", False]


def test_an_exception_in_a_slot_or_an_observer_is_a_fault(qt, host):
    button, node = qt.QPushButton(), slicer.vtkMRMLTableNode()
    button.connect("clicked()", lambda: 1 / 0)
    node.AddObserver("ModifiedEvent", lambda *_: 1 / 0)
    button.click()
    node.Modified()
    assert ["ZeroDivisionError" in fault for fault in host.faults] == [True, True]
    host.faults.clear()
