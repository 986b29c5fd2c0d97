import io
import json
import shutil
import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from mcmo.base.errors import InputError
from mcmo.cohort.extraction import extract_cohort
from mcmo.imaging.dicom.tree import scan_tree
from mcmo.samples import catalogue, public
from mcmo.samples.catalogue import MASK_SOURCES, Candidate, PublicSeries, find_candidates, phase_named_in
from mcmo.samples.public import DownloadPlan, download, idc_transfer
from support.cohorts import read_rows
from support.phantom import ball, phantom
from support.phantom_dicom import ct_slices, save_seg, save_slices

pytest.importorskip("idc_index_data")
read_index = cache(catalogue.read_index)


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setattr(public, "idc_transfer", lambda *_: pytest.fail("A test tried to download."))
    monkeypatch.setattr(public, "read_index", read_index)


class Archive:
    """Local DICOM in place of the Imaging Data Commons."""

    def __init__(self):
        self.files, self.sent, self.down = {}, [], set()

    def series(self, uid, files):
        self.files[uid] = list(files)
        return PublicSeries(uid, len(self.files[uid]), 1.0, "10.7937/k9/tcia.2016.v6pbvtdr", "CC BY 3.0")

    def candidate(self, patient, folder):
        tree = scan_tree(folder)
        (mask,) = tree.segmentations
        image = self.series(mask.series.uid, mask.series.files)
        return Candidate(
            patient, "", "venous", MASK_SOURCES[0], self.series(patient, [mask.path]), image, True
        )

    def __call__(self, series, folder):
        self.sent.append(series.uid)
        for number, file in enumerate(self.files[series.uid][series.uid in self.down :]):
            shutil.copyfile(file, folder / f"{number}.dcm")


@pytest.fixture
def archive():
    return Archive()


@pytest.fixture
def plan(archive, data):
    folders = {"A": "ct/ibsi/lung/dicom", "B": "ct/ibsi/sarcoma/dicom"}
    return DownloadPlan(
        "tcga-kirc", {name: [archive.candidate(name, data / path)] for name, path in folders.items()}
    )


@pytest.mark.parametrize(("collection", "fewest", "most"), [("tcga-kirc", 110, 160), ("cptac-ccrcc", 50, 70)])
def test_the_real_index_gives_kidney_outlines_on_ct_of_the_same_study(collection, fewest, most):
    index = read_index(collection)
    patients, rows = find_candidates(index), index.set_index("SeriesInstanceUID")
    assert fewest <= len(patients) <= most
    for patient, (best, *_) in patients.items():
        image, mask = rows.loc[best.image.uid], rows.loc[best.mask.uid]
        assert (image.Modality, image.PatientID, image.StudyInstanceUID) == (
            "CT",
            patient,
            mask.StudyInstanceUID,
        )
        assert "kidney" in mask.SeriesDescription.lower()
        assert not any(word in mask.SeriesDescription for word in ("SEED", "Post-", "TIL"))
    assert sum(own[0].phase == "unenhanced" for own in patients.values()) < len(patients) / 5
    assert find_candidates(index.iloc[::-1]) == patients


def test_a_phase_selects_the_series_that_the_annotators_named():
    index = read_index("tcga-kirc")
    stated = index[index.SeriesDescription.str.contains("seg, arterial", na=False)]
    patients = find_candidates(index, "arterial")
    assert set(stated.PatientID) <= patients.keys()
    assert {candidate.phase for own in patients.values() for candidate in own} == {"arterial"}


@pytest.mark.parametrize(
    ("description", "phase"),
    [
        ("Arterial_Phase  5.0  B30f", "arterial"),
        ("Smart Prep Series", ""),
        ("Delay Nephro", "nephrographic"),
        ("3 MIN DELAY", "delayed"),
        ("abd 75 second delay", ""),
        ("KIDNEYS & DELAY", ""),
        ("Non_Contrast", "unenhanced"),
        ("POST CONTRAST", ""),
    ],
)
def test_a_description_gives_a_phase_only_where_it_is_plain(description, phase):
    assert phase_named_in(description) == phase


def test_a_dry_run_lists_patients_and_counts_mutants_but_writes_nothing(tmp_path, data, run_mcmo):
    labels = data / "mutations/kirc_mc3.maf.gz"
    finished = run_mcmo("fetch", "tcga-kirc", tmp_path / "kirc", "--dry-run", "--json", "--labels", labels)
    result = json.loads(finished.out)
    assert 60 < result["mutants"]["VHL"]["labelled"] < len(result["patients"])
    assert 0 < result["mutants"]["BAP1"]["mutant"] < result["mutants"]["VHL"]["mutant"]
    assert result["licences"] == ["CC BY 3.0", "CC BY 4.0"]
    assert "10.7937/K9/TCIA.2016.V6PBVTDR" in result["summary"]
    assert not list(tmp_path.iterdir())


def test_nothing_is_downloaded_without_a_yes(tmp_path, run_mcmo, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert run_mcmo("fetch", "tcga-kirc", tmp_path / "kirc").status == 2
    terminal = io.StringIO("\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert "Nothing was downloaded" in run_mcmo("fetch", "tcga-kirc", tmp_path / "kirc").err
    assert not list(tmp_path.iterdir())


def test_the_downloaded_list_is_extracted_as_it_is(tmp_path, plan, archive, run_mcmo, monkeypatch):
    monkeypatch.setattr("mcmo.cli.commands.fetch.plan_download", lambda *_: plan)
    monkeypatch.setattr(public, "idc_transfer", archive)
    result = json.loads(run_mcmo("fetch", "tcga-kirc", tmp_path / "kirc", "--yes", "--json").out)
    rows = read_rows(extract_cohort(result["cohort_list"], tmp_path / "features.csv").path)
    assert [(row["case_id"], row["phase"], row["mask_source"]) for row in rows] == [
        ("A", "venous", "RCC-AID"),
        ("B", "venous", "RCC-AID"),
    ]
    assert float(rows[0]["geometry_volume"]) == pytest.approx(359_000, rel=0.01)  # IBSI's consensus


def test_a_series_that_arrives_in_part_is_never_listed_and_is_fetched_again(tmp_path, plan, archive):
    scan = plan.patients["B"][0].image.uid
    archive.down.add(scan)
    first = download(plan, tmp_path, transfer=archive)
    assert (first.cases, [failure.case_id for failure in first.failures]) == (1, ["B"])
    archive.down.clear()
    archive.sent.clear()
    assert download(plan, tmp_path, transfer=archive).cases == 2
    assert archive.sent == [scan]


def test_a_download_stops_when_nothing_arrives(tmp_path, plan):
    plan = replace(plan, patients=dict.fromkeys("ABCDE", plan.patients["A"]))
    with pytest.raises(InputError, match="keeps failing"):
        download(plan, tmp_path, transfer=lambda *_: None)
    assert not (tmp_path / "D").exists()


def test_a_folder_is_not_resumed_with_other_scans(tmp_path, plan, archive):
    download(replace(plan, patients={"A": plan.patients["A"]}), tmp_path, transfer=archive)
    with pytest.raises(InputError, match="another scan of A"):
        download(replace(plan, patients={"A": plan.patients["B"]}), tmp_path, transfer=archive)


@pytest.fixture
def offer(tmp_path, plan, archive):
    """Make a candidate from slices, of which `kept` arrive, and the segments of its outline."""

    def candidate(masks, kept=np.s_[:], **attributes):
        slices = ct_slices(phantom()[0], **attributes)
        uid = slices[0].SeriesInstanceUID
        files = save_slices([slices[number] for number in np.arange(16)[kept]], tmp_path / uid).iterdir()
        mask = archive.series(f"{uid}.1", [save_seg(slices, masks, tmp_path / f"{uid}.dcm")])
        return replace(plan.patients["A"][0], mask=mask, image=archive.series(uid, files))

    return candidate


def test_a_ct_is_fetched_only_for_a_tumour_that_can_be_measured_on_it(tmp_path, plan, archive, offer):
    good = offer({"Kidney": ball(14), "Mass": ball()})
    one_slice = ball() & (np.arange(16) == 7)[:, None, None]
    bad = [
        offer({"Kidney": ball()}),
        offer({"Kidney": ball(), "Mass": ball(0)}),
        offer({"Mass": one_slice}),
        replace(good, image=plan.patients["A"][0].image),
    ]
    done = download(replace(plan, patients={"A": [*bad, good], "B": bad}), tmp_path, transfer=archive)
    assert [row["segment"] for row in read_rows(done.cohort_list)] == ["2"]
    assert [patient.case_id for patient in done.unusable] == ["B"]
    assert not {candidate.image.uid for candidate in bad} & set(archive.sent)


def test_a_ct_that_does_not_open_gives_way_to_the_next_candidate(tmp_path, plan, archive, offer):
    good = offer({"Mass": ball()})
    bad = [offer({"Mass": ball()}, RescaleType="MGML"), offer({"Mass": ball()}, kept=np.arange(16) != 7)]
    done = download(replace(plan, patients={"A": [*bad, good], "B": bad}), tmp_path, transfer=archive)
    (row,) = read_rows(done.cohort_list)
    assert row["image"].endswith(public._folder_name(good.image))
    assert "a slice is missing" in done.unusable[0].reason


def test_idc_index_is_asked_for_that_series_in_that_folder(tmp_path, monkeypatch):
    """The real client runs, up to the step that would start its download program."""
    asked, folder = [], tmp_path / "José 肾"
    temporary = tempfile.NamedTemporaryFile
    monkeypatch.setattr(
        tempfile, "NamedTemporaryFile", partial(temporary, encoding="cp1252")
    )  # as on Windows

    def instead_of_s5cmd(manifest_file, **_):
        asked.append(Path(manifest_file).read_text(encoding="utf-8"))
        Path(manifest_file).unlink()

    client, index = public._client.__wrapped__(), read_index("tcga-kirc").set_index("SeriesInstanceUID")
    monkeypatch.setattr(client, "_s5cmd_run", instead_of_s5cmd)
    monkeypatch.setattr(public, "_client", lambda: client)
    series = public.plan_download("tcga-kirc").expected[0].image
    idc_transfer(series, folder)
    (command,) = asked
    assert command.startswith(f"cp {index.series_aws_url[series.uid]} ")
    assert folder.name in command
