import io
import re

import numpy as np
import pytest
from PIL import Image

from mcmo.cohort.extraction import extract_cohort
from mcmo.features import FeatureSettings, all_families
from mcmo.imaging.load import load_region
from mcmo.report.contact_sheet import PREVIEW, contact_cards, write_contact_sheet
from mcmo.report.outline import CONTEXT_MM, outline_picture
from support.cohorts import read_rows, small_cohort, write_rows
from support.phantom import CENTRE_MM, as_image, ball, ct_values, phantom, saved, stored_as

FIELD_MM = 64 * 0.8


def flags(cohort):
    extraction = extract_cohort(cohort, cohort.with_name("features.csv"), preview=PREVIEW)
    return [(card.title, card.flags) for card in contact_cards(extraction.measured)]


def test_the_outline_lies_on_the_tumour_where_the_patient_has_it():
    picture = outline_picture(load_region(*phantom(), context_mm=CONTEXT_MM), size=512)
    pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)
    outline = np.argwhere(pixels[..., 0] > pixels[..., 1] + 100)[:, ::-1]
    outline_mm = (outline + 0.5) * FIELD_MM / 512 - 0.4
    assert np.linalg.norm(outline_mm - CENTRE_MM[:2], axis=1) == pytest.approx(10, abs=0.8)
    column, row = outline.mean(axis=0).astype(int)
    assert pixels[row - 50 : row + 50, column - 50 : column + 50].mean() == pytest.approx(
        280 / 400 * 255, abs=8
    )


def test_storage_order_does_not_change_the_picture():
    turned = [stored_as(image, (2, 0, 1), (True, True, False)) for image in phantom()]
    assert outline_picture(load_region(*turned)) == outline_picture(load_region(*phantom()))


def test_a_mask_beside_the_tumour_comes_first_and_alone_is_flagged(tmp_path):
    cohort = small_cohort(tmp_path, 6)
    saved(as_image(ball(centre_mm=(39, 12, 20))), tmp_path / "scans/P4-mask.nii.gz")
    first, *others = flags(cohort)
    assert first == ("P4", ["As dark as fat or air", "Much darker than the others"])
    assert not any(found for _, found in others)


def test_a_real_kidney_stands_out_from_real_tumours(data, tmp_path):
    folders = [data / "ct/kidney/case0", data / "ct/kidney/case1"]
    rows = [
        {
            "case_id": name,
            "image": folders[n] / "arterial.nii.gz",
            "mask": folders[n] / "mask.nii.gz",
            "segment": label,
        }
        for name, n, label in [("kidney", 1, 1), ("tumour", 0, 2)]
    ]
    cohort = small_cohort(tmp_path, 5)
    found = dict(flags(write_rows(cohort, read_rows(cohort) + rows)))
    assert "Much more elongated than the others" in found["kidney"]
    assert "Much more elongated than the others" not in found["tumour"]


def test_cases_are_compared_within_their_phase(tmp_path):
    cohort = small_cohort(tmp_path, 6, phase=["arterial"] * 5 + ["unenhanced"])
    saved(as_image(ct_values() - 85), tmp_path / "scans/P6.nii.gz")
    assert not any(found for _, found in flags(cohort))


def test_the_page_shows_every_case_as_text_and_fetches_nothing(tmp_path, run_mcmo):
    cohort = small_cohort(tmp_path, case_id=["<script>1", "P2", "P3"], exclude_reason=["", "", "<i>motion"])
    sheet, words = tmp_path / "sheet.html", ["extract", "--cohort", cohort, "-o", tmp_path / "features.csv"]
    run_mcmo(*words)
    assert [run_mcmo(*words, "--report", sheet).status for _ in range(2)] == [0, 0]
    page = sheet.read_text(encoding="utf-8")
    assert "&lt;script&gt;1" in page
    assert "&lt;i&gt;motion" in page
    assert not re.search("<script|<i>|<link|http:|https:|url\\(", page)
    assert re.findall(r'src="(.{14})', page) == ["data:image/png"] * 2
    assert f"{ball().sum() * 0.8 * 0.8 * 3 / 1000:.1f} mL" in page


@pytest.mark.parametrize("family", all_families())
def test_every_family_gets_a_sheet_and_its_pictures_change_no_value(tmp_path, family):
    kidney = ball(14, centre_mm=(30, 36, 20))
    image = saved(as_image(ct_values(ball(6) | kidney)), tmp_path / "ct.nii")
    mask = saved(as_image(np.where(ball(6), 2, kidney).astype("uint8")), tmp_path / "mask.nii")
    cohort = write_rows(
        tmp_path / "list.csv", [{"case_id": "P1", "image": image, "mask": mask, "segment": 2}]
    )
    settings = FeatureSettings(families=family)
    plain = extract_cohort(cohort, tmp_path / "plain.csv", settings=settings)
    pictured = extract_cohort(cohort, tmp_path / "pictured.csv", settings=settings, preview=PREVIEW)
    assert pictured.path.read_bytes() == plain.path.read_bytes()
    write_contact_sheet(pictured, tmp_path / "sheet.html")
    assert "<b>P1</b>" in (tmp_path / "sheet.html").read_text(encoding="utf-8")
