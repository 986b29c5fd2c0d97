"""The archives, the CMake build and the catalogue entry."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import slicer

import mcmo

ROOT = Path(__file__).parents[2]
NAME = "MCMORadiogenomics"
MODULES = "lib/Slicer-5.12/qt-scripted-modules"
package = runpy.run_path(str(ROOT / "tools" / "package.py"))


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    return package["write_archives"](tmp_path_factory.mktemp("dist"))


@pytest.fixture
def installed(archives, tmp_path):
    """The extension's folder, unpacked by the code that the Extensions Manager uses."""
    assert slicer.vtkArchive.UnZip(str(archives[0]), str(tmp_path))
    (top,) = tmp_path.iterdir()
    return top


def run_installed(installed, step, *arguments):
    script = Path(__file__).with_name("installed.py")
    command = [sys.executable, script, step, installed / MODULES, *arguments]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    finished = subprocess.run(command, capture_output=True, text=True, cwd=installed, env=environment)
    assert finished.returncode == 0, finished.stderr[-3000:]
    return finished.stdout


def test_every_file_of_the_module_is_shipped():
    folder = ROOT / NAME
    left_out = re.compile(r"__pycache__|\.egg-info|^CMakeLists\.txt$|^shipped-files\.txt$|py\.typed$|(^|/)\.")
    present = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
    assert set(package["shipped_files"]()) == {
        path for path in present if not left_out.search(path.as_posix())
    }


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed.")
def test_cmake_builds_the_files_that_the_archive_holds(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.19)
        project(Listing NONE)
        function(slicerMacroBuildScriptedModule)
          cmake_parse_arguments(MODULE WITH_GENERIC_TESTS NAME "SCRIPTS;RESOURCES" ${{ARGN}})
          file(WRITE ${{CMAKE_BINARY_DIR}}/files.txt "${{MODULE_SCRIPTS}};${{MODULE_RESOURCES}}")
        endfunction()
        add_subdirectory("{(ROOT / NAME).as_posix()}" module)
    """)
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build"], check=True, capture_output=True)
    listed = (tmp_path / "build" / "files.txt").read_text().split(";")
    assert sorted(map(Path, listed)) == package["shipped_files"]()


def test_the_archives_have_the_layout_that_the_extensions_manager_expects(archives, installed):
    described = (installed / "share" / "Slicer-5.12" / f"{NAME}.s4ext").read_text().splitlines()
    fields = dict(line.split(" ", 1) for line in described)
    assert (fields["scmrevision"], fields["depends"]) == (mcmo.__version__, "NA")
    for picture in ("iconurl", "screenshoturls"):
        assert (ROOT / fields[picture].partition("/raw/main/")[2]).is_file()
    plain, macos = (zipfile.ZipFile(archive).namelist() for archive in archives)
    inside = f"{archives[1].stem}/Slicer.app/Contents/Extensions-34627/{NAME}/"
    assert {name.split("/", 1)[1] for name in plain} == {
        n.removeprefix(inside) for n in macos if n.startswith(inside)
    }


def test_the_catalogue_entry_keeps_to_version_1_0_2_of_slicers_schema():
    entry = json.loads((ROOT / "Resources" / f"{NAME}.json").read_text())
    required = {"$schema": str, "category": str, "scm_url": str}
    optional = {
        "scm_revision": str,
        "build_dependencies": list,
        "build_subdirectory": str,
        "enabled": bool,
        "tier": int,
    }
    assert (
        required.items()
        <= {key: type(value) for key, value in entry.items()}.items()
        <= (required | optional).items()
    )
    assert entry["$schema"].endswith("slicer-extension-catalog-entry-schema-v1.0.2.json#")
    assert entry["scm_url"].rpartition("/")[2].startswith("Slicer")


def test_the_unpacked_archive_passes_its_self_test(installed):
    run_installed(installed, "self-test")


def test_it_loads_with_slicers_own_packages_and_predicts_once_pyradiomics_is_added(installed, trained):
    from mcmo.samples import synthetic_case

    expected = mcmo.load_model(trained.model).predict_case(*synthetic_case())["VHL"]
    assert float(run_installed(installed, "first-use", trained.model)) == pytest.approx(
        expected.score, abs=1e-9
    )
