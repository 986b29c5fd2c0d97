"""Run the unpacked archive in a new process that cannot see the checkout. test_packaging.py starts this."""

import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[2] / "MCMORadiogenomics"
WITH_PYRADIOMICS = ("radiomics", "pywt", "pykwalify", "ruamel")
NOT_IN_SLICER = (
    "sklearn",
    "joblib",
    "pandas",
    "matplotlib",
    "yaml",
    "jinja2",
    "openpyxl",
    "tqdm",
    "threadpoolctl",
    "zlib_ng",
)


def first_use(host, model):
    from host.screen import Screen

    host.pip.absent = {"PyWavelets", "scikit-learn", "pandas"}
    screen = Screen(host, host.open_widget())
    logic = screen.widget.logic
    nodes = logic.loadSample()
    screen.browse("Model", model)
    assert screen.section("Validation").tables()
    screen.click("Show ROC curve")
    host.user.agrees = False
    screen.click("Predict")
    assert "Nothing was installed. This step needs pyradiomics" in screen.text

    for name in WITH_PYRADIOMICS:
        del sys.modules[name]
    host.pip.absent.remove("PyWavelets")
    screen.click("Predict")
    assert "VHL: probability" in screen.text, screen.text
    print(logic.predict(*nodes, None, model)["VHL"].score)


def main(step, module_folder, *arguments):
    sys.path[:] = [
        str(Path(__file__).parents[1]),
        *(entry for entry in sys.path[1:] if Path(entry) != CHECKOUT),
    ]
    if step == "first-use":
        sys.modules.update(dict.fromkeys((*WITH_PYRADIOMICS, *NOT_IN_SLICER)))  # None makes an import fail
    from host.application import Host

    with tempfile.TemporaryDirectory() as folder:
        host = Host(folder, module_folder)
        assert "SimpleITK" not in sys.modules, "Loading the module would slow Slicer's start"
        first_use(host, *arguments) if step == "first-use" else host.module.runTest()
    assert not host.faults, host.faults
    ours = [module for name, module in sys.modules.items() if name.lower().startswith("mcmo")]
    assert all(Path(module.__file__).is_relative_to(module_folder) for module in ours)


if __name__ == "__main__":
    main(*sys.argv[1:])
