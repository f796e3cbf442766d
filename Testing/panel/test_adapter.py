"""The adapter refuses what PythonQt refuses; otherwise the panel's tests would pass code that fails in Slicer."""

import pytest


@pytest.mark.parametrize(
    "statement",
    [
        "qt.QLabel().text()",
        "qt.QComboBox().count()",
        "qt.QTableWidget().rowCount()",
        "qt.QLabel().misspelt = 1",
        "qt.QLabel(text='a')",
        "qt.QSettings().value('a', defaultValue=1)",
        "bytes(qt.QProcess().readAllStandardOutput())",
        "qt.QLabel().fontMetrics()",
        "qt.QTimer().singleShot = True",
        "assert qt.QPushButton().connect('clicked(int)', print)",
        "ctk.ctkCollapsibleButton().setCollapsed(True)",
        "slicer.qMRMLNodeComboBox().setNodeTypes([])",
    ],
)
def test_idioms_of_pyqt_fail(desktop, statement):
    with pytest.raises((TypeError, ValueError, AttributeError, AssertionError)):
        exec(f"import qt, ctk, slicer\n{statement}")


def test_properties_are_values_and_lists_come_back_as_tuples(desktop):
    box = desktop.qt.QComboBox()
    box.addItem("a", ["b"])
    box.enabled = False
    assert (box.count, box.isEnabled(), box.itemData(0)) == (1, False, ("b",))
