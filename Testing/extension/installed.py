"""Run the unpacked archive in a new process that cannot see the checkout. test_packaging.py starts this."""

import json
import sys
import tempfile
from importlib.machinery import PathFinder
from pathlib import Path

CHECKOUT = Path(__file__).parents[2] / "MCMORadiogenomics"
CARRIED = ("radiomics", "pywt", "pykwalify", "ruamel")
NOT_IN_SLICER = (
    *("bs4", "docopt", "jinja2", "joblib", "matplotlib", "nibabel", "openpyxl", "pandas", "python_calamine"),
    *("skimage", "sklearn", "statsmodels", "threadpoolctl", "tqdm", "yaml", "zlib_ng"),
)


class SlicersPackages(PathFinder):
    """What Slicer lacks can be imported from the extension's folder alone."""

    module_folder = ""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in (*CARRIED, *NOT_IN_SLICER):
            path = [entry for entry in sys.path if entry.startswith(cls.module_folder)]
        return super().find_spec(name, path, target)


def first_use(host, model):
    from host.screen import Screen

    host.pip.absent = {"PyWavelets", "scikit-learn", "pandas"}
    screen = Screen(host, host.open_widget())
    logic = screen.widget.logic
    nodes = logic.loadSample()
    screen.click("Measure")
    assert screen.section("Measure").tables()
    screen.click("Predict")
    assert "The probability of clear cell" in screen.text, screen.text
    screen.browse("Model", model)
    assert screen.section("Validation").tables()
    screen.click("Show ROC curve")
    screen.click("Predict")
    assert "base rate" in screen.text, screen.text
    assert not host.user.questions
    return logic.predict(*nodes, None, model)["VHL"].score


def before_pyradiomics(host):
    from host.screen import Screen

    screen = Screen(host, host.open_widget())
    screen.widget.logic.loadSample()
    screen.settle()
    assert "clear_cell" in screen.text, screen.text
    host.user.agrees = False
    screen.click("Predict")
    assert "Nothing was installed. This step needs pyradiomics" in screen.text


STEPS = {
    "first-use": first_use,
    "folder": before_pyradiomics,
    "self-test": lambda host: host.module.runTest(),
}


def main(step, module_folder, *arguments):
    others = [entry for entry in sys.path[1:] if Path(entry) != CHECKOUT]
    sys.path[:] = [str(Path(__file__).parents[1]), *others]
    if step != "self-test":
        SlicersPackages.module_folder = module_folder
        sys.meta_path[sys.meta_path.index(PathFinder)] = SlicersPackages
    from host.application import Host

    with tempfile.TemporaryDirectory() as folder:
        host = Host(folder, module_folder)
        assert "SimpleITK" not in sys.modules, "Loading the module would slow Slicer's start"
        score = STEPS[step](host, *arguments)
    assert not host.faults, host.faults
    ours = [module for name, module in sys.modules.items() if name.lower().startswith("mcmo")]
    assert all(Path(module.__file__).is_relative_to(module_folder) for module in ours)
    print(json.dumps({"score": score, "radiomics": getattr(sys.modules.get("radiomics"), "__file__", None)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
