"""The two CTK and qMRML widgets that the panel uses, with only members that their headers give to Python."""

import qt
import slicer


class _OnlyDeclaredMembers:
    def __setattr__(self, name, value):
        if not name.startswith("_") and not hasattr(self, name):
            raise AttributeError(f"'{name}' does not exist on {type(self).__name__}")
        super().__setattr__(name, value)


class ctkCollapsibleButton(_OnlyDeclaredMembers, qt.QGroupBox):
    collapsedHeight = 10

    def __init__(self):
        qt.QGroupBox.__init__(self)
        self._text, self._collapsed, self._slots = "", False, []
        self.objectName = "collapsible"
        self.styleSheet = (
            "#collapsible { border: none; border-top: 22px solid #dcdcdc; padding-top: 0px; }"
            "#collapsible::title { subcontrol-origin: border; padding: 3px; }"
        )

    @property
    def text(self):
        return self._text

    @text.setter
    def text(self, text):
        self._text = text
        self._draw()

    @property
    def collapsed(self):
        return self._collapsed

    @collapsed.setter
    def collapsed(self, collapsed):
        changed, self._collapsed = collapsed != self._collapsed, collapsed
        self._draw()
        for slot in self._slots if changed else ():
            slot()

    def connect(self, signature, slot):
        assert signature == "contentsCollapsed(bool)"
        self._slots.append(slot)
        return True

    def _draw(self):
        self.title = ("▸ " if self._collapsed else "▾ ") + self._text
        self.maximumHeight = 22 if self._collapsed else 16777215


class qMRMLNodeComboBox(_OnlyDeclaredMembers, qt.QWidget):
    nodeTypes = ()
    showChildNodeTypes = addEnabled = removeEnabled = True
    noneEnabled = False
    noneDisplay = "None"

    def __init__(self):
        qt.QWidget.__init__(self)
        self._box, self._nodes, self._current, self._slots = qt.QComboBox(), [], None, []
        layout = qt.QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._box)

    def setMRMLScene(self, scene):
        self._scene = scene
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndCloseEvent, scene.EndImportEvent):
            scene.AddObserver(event, lambda *_: self._list())
        self._list()

    def currentNode(self):
        return self._current

    def setCurrentNode(self, node):
        node = node if node in self._nodes else None
        self._box.clear()
        self._box.addItem(node.GetName() if node else self.noneDisplay)
        self._current = node

    def _activate(self, node):
        """What the user's own choice does."""
        self.setCurrentNode(node)
        for slot in self._slots:
            slot()

    def connect(self, signature, slot):
        assert signature == "nodeActivated(vtkMRMLNode*)"
        self._slots.append(slot)
        return True

    def _list(self):
        if self._scene.IsBatchProcessing():
            return
        self._nodes = [
            node
            for kind in self.nodeTypes
            for node in slicer.util.getNodesByClass(kind, self._scene)
            if not node.GetHideFromEditors() and (self.showChildNodeTypes or node.GetClassName() == kind)
        ]
        fallback = self._nodes[-1] if self._nodes and not self.noneEnabled else None
        self.setCurrentNode(self._current if self._current in self._nodes else fallback)
