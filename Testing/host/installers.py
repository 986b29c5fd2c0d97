"""Stand-ins for `slicer.packaging` and the Extensions Manager. They record requests and install nothing."""

from importlib import metadata
from pathlib import Path
from subprocess import CalledProcessError

from packaging.requirements import Requirement


class Packaging:
    def __init__(self):
        self.reset()

    def reset(self):
        self.absent = set()
        self.unbuildable = set()
        self.installed = []
        self.constraints = ""

    def load_requirements(self, path):
        lines = (line.strip() for line in Path(path).read_text().splitlines())
        return [Requirement(line) for line in lines if line and not line.startswith(("#", "-"))]

    def pip_check(self, req):
        req = Requirement(str(req))
        try:
            return req.name not in self.absent and metadata.version(req.name) in req.specifier
        except metadata.PackageNotFoundError:
            return False

    def pip_ensure(self, requirements, constraints=None, *, prompt_install=True, requester=None):
        assert isinstance(requirements, list | str)
        assert not prompt_install, "The user would be asked a second time"
        listed = requirements if isinstance(requirements, list) else [requirements]
        names = [Requirement(str(req)).name for req in listed if not self.pip_check(req)]
        if self.unbuildable.intersection(names):
            raise CalledProcessError(1, "pip install")
        self.constraints = Path(constraints).read_text()
        self.installed += names
        self.absent.difference_update(names)


class ExtensionsManager:
    __slots__ = ("_fetched", "catalogue", "downloads", "installedExtensions", "interactive", "reachable")

    def __init__(self):
        self.reset()

    def reset(self):
        self.catalogue = set()
        self.installedExtensions = ()
        self.interactive = self.reachable = self.downloads = True
        self._fetched = False

    def isExtensionInstalled(self, name):
        return name in self.installedExtensions

    def updateExtensionsMetadataFromServer(self, force, waitForCompletion, /):
        self._fetched = waitForCompletion and self.reachable
        return self.reachable

    def extensionMetadata(self, name):
        return {"extensionname": name} if self._fetched and name in self.catalogue else {}

    def installExtensionFromServer(self, name, restart, /):
        assert not self.interactive, "The user would be asked a second time"
        assert not restart, "Slicer would restart without asking, and lose unsaved work"
        if self.downloads:
            self.installedExtensions += (name,)
        return True  # as the real one does, even when the download has failed
