"""The archives, the CMake build and the catalogue entry."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import pytest
import slicer
from packaging.requirements import Requirement

import mcmo

ROOT = Path(__file__).parents[2]
NAME = "MCMORadiogenomics"
MODULES = "lib/Slicer-5.12/qt-scripted-modules"
package = runpy.run_path(str(ROOT / "tools" / "package.py"))
BUILD = runpy.run_path(str(ROOT / NAME / f"{NAME}Lib" / "carried.py"))["BUILD"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """The carried packages as this environment has them, which saves compiling."""
    folder = tmp_path_factory.mktemp("Packages")
    for requirement in package["CARRIED"]:
        for file in metadata.files(requirement.partition("==")[0]):
            if not {"..", "tests", "__pycache__"} & set(file.parts):
                (folder / BUILD / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), folder / BUILD / file)
    return folder


def unpack(archive, folder):
    """With the library that the Extensions Manager uses. Returns the archive's one top folder."""
    assert slicer.vtkArchive.UnZip(str(archive), str(folder))
    (top,) = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def installed(packages, tmp_path_factory):
    archive = package["write_archive"](tmp_path_factory.mktemp("dist"), packages, "linux")
    return unpack(archive, tmp_path_factory.mktemp("installed"))


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }


def run_installed(folder, step, *arguments):
    script = Path(__file__).with_name("installed.py")
    command = [sys.executable, script, step, folder, *arguments]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    finished = subprocess.run(command, capture_output=True, text=True, cwd=folder.parent, env=environment)
    assert finished.returncode == 0, finished.stderr[-3000:]
    return json.loads(finished.stdout)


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
    only_configure = ["-G", "Unix Makefiles", "-DCMAKE_MAKE_PROGRAM=unused"]
    subprocess.run(["cmake", *only_configure, "-S", tmp_path, "-B", tmp_path / "build"], check=True)
    listed = (tmp_path / "build" / "files.txt").read_text().split(";")
    assert sorted(map(Path, listed)) == package["shipped_files"]()


def test_the_archives_have_the_layout_that_the_extensions_manager_expects(installed):
    described = (installed / "share" / "Slicer-5.12" / f"{NAME}.s4ext").read_text().splitlines()
    fields = dict(line.split(" ", 1) for line in described)
    assert (fields["scmrevision"], fields["depends"]) == (mcmo.__version__, "NA")
    for picture in ("iconurl", "screenshoturls"):
        assert (ROOT / fields[picture].partition("/raw/main/")[2]).is_file()


def test_the_macos_archive_holds_everything_once_for_each_revision(packages, installed, tmp_path):
    revisions = package["MACOS_REVISIONS"]
    assert {34621, 34627, 34627 + 80} <= set(revisions), "5.12.0, 5.12.3, and later patches"
    archive = package["write_archive"](tmp_path, packages, "macos", [revisions[0], revisions[-1]])
    (tmp_path / "unpacked").mkdir()
    bundle = unpack(archive, tmp_path / "unpacked") / "Slicer.app" / "Contents"
    assert contents(bundle / f"Extensions-{revisions[-1]}" / NAME) == contents(installed)


def test_the_catalogues_check_finds_literal_addresses_of_the_repository():
    repository = json.loads((ROOT / "Resources" / f"{NAME}.json").read_text())["scm_url"]
    for key in ("HOMEPAGE", "ICONURL", "SCREENSHOTURLS"):
        (address,) = re.findall(
            rf'set\s*\(EXTENSION_{key}\s*"([^"]+)"\)', (ROOT / "CMakeLists.txt").read_text()
        )
        assert address.startswith(repository)


def test_what_is_carried_is_all_that_pyradiomics_needs_beyond_slicers_packages(host):
    from MCMORadiogenomicsLib.dependencies import BUNDLED

    carried = {Requirement(line).name for line in package["CARRIED"]}
    needed = {Requirement(line) for name in carried for line in metadata.requires(name) or ()}
    names = {requirement.name for requirement in needed if not requirement.marker}
    assert names - carried - set(BUNDLED) == {"docopt"}, "which only pykwalify's command line imports"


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


def test_the_unpacked_archive_passes_its_self_test_and_shadows_no_package(installed):
    assert run_installed(installed / MODULES, "self-test")["radiomics"] == find_spec("radiomics").origin


def test_the_child_process_finds_the_carried_packages_last(installed, monkeypatch):
    script = (
        "import subprocess, sys; from MCMORadiogenomicsLib.jobs import supervisor; start = subprocess.Popen;"
        "show = [sys.executable, '-c', 'import json, sys; print(json.dumps(sys.path))'];"
        "subprocess.Popen = lambda _, **options: start(show, **options);"
        "supervisor._stopWhenInputCloses = id; supervisor.main([])"
    )
    monkeypatch.setenv("PYTHONPATH", str(installed / MODULES))
    path = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    carried = path.index(str(installed / MODULES / "Resources" / "Packages" / BUILD))
    assert path.index(sysconfig.get_path("platlib")) < carried


def test_with_slicers_own_packages_alone_it_predicts_and_asks_nothing(installed, trained):
    from mcmo.samples import synthetic_case

    expected = mcmo.load_model(trained.model).predict_case(*synthetic_case())["VHL"]
    found = run_installed(installed / MODULES, "first-use", trained.model)
    assert found["score"] == pytest.approx(expected.score, abs=1e-9)
    assert Path(found["radiomics"]).is_relative_to(installed)


def test_the_folder_describes_the_built_in_model_before_it_offers_pyradiomics():
    assert run_installed(ROOT / NAME, "folder")["radiomics"] is None
