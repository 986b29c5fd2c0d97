"""Who is wild type, by the rules of cBioPortal's file formats, the GDC's MAF format and VEP's terms."""

import gzip

import pytest

from mcmo.base import InputError
from mcmo.labels import read_label_files, read_labels
from support.tables import MAF_HEADER, plain, write, write_maf

PATIENTS = ["P1", "P2", "P3"]


def vhl(*paths, **options):
    return plain(read_labels(paths, "VHL", **options)["VHL"])


def with_column(tmp_path, name, *variants):
    """Each variant is "GENE CLASS SAMPLE VALUE"."""
    return write(tmp_path / "m.maf", f"{MAF_HEADER}\t{name}", *(row.replace(" ", "\t") for row in variants))


def spread(genes, samples):
    return [f"GENE{n} Missense_Mutation {samples[n % len(samples)]}" for n in range(genes)]


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("Mutation_Status", {"Somatic": 1, "Germline": 1, "Unknown": 1, "": 1}),
        ("Mutation_Status", {"None": 0, "LOH": 0, "Wildtype": 0, "UNCALLED": 0}),
        ("Validation_Status", {"Valid": 1, "Untested": 1, "None": 1, "Redacted": 0, "Invalid": None}),
        ("FILTER", {"PASS": 1, ".": 1, "": 1, "wga": 1, "native_wga_mix": 1, "nonpreferredpair,wga": 1}),
        ("FILTER", {"oxog": None, "common_in_exac,wga": None, "weak_evidence;germline": None, "new": None}),
        ("GDC_FILTER", {"": 1, "gdc_pon": None}),
    ],
)
def test_a_calls_status_and_filter_decide_its_label(tmp_path, column, labels):
    maf = with_column(tmp_path, column, *(f"VHL Splice_Site is{value} {value}" for value in labels))
    assert vhl(maf) == {f"is{value}": label for value, label in labels.items()}


def test_a_failed_call_matters_only_where_it_would_decide_the_label(tmp_path):
    rows = ["VHL Splice_Site P1 oxog", "VHL Nonsense_Mutation P1 PASS", "VHL Silent P2 oxog"]
    rows += ["VHL Splice_Site P3 oxog", "VHL Silent P3 PASS", "BAP1 Splice_Site P2 oxog"]
    labels = read_labels(with_column(tmp_path, "FILTER", *rows), sequenced=PATIENTS)
    assert plain(labels["VHL"]) == {"P1": 1, "P2": 0, "P3": None}
    assert plain(labels["BAP1"]) == {"P1": 0, "P2": None, "P3": 0}
    assert "1 patient for BAP1, 1 patient for VHL: no label" in labels.attrs["notes"][0]


def test_the_classes_that_cbioportal_keeps_count_with_a_note(tmp_path):
    kept = ["Splice_Region", "RNA", "Targeted_Region", "De_novo_Start_InFrame", "Unknown"]
    labels = read_labels(write_maf(tmp_path / "m.maf", *(f"VHL {kind} is{kind}" for kind in kept)))
    assert list(labels["VHL"]) == [1] * 5
    assert "5 patients for VHL: mutant as in cBioPortal" in labels.attrs["notes"][0]


def test_a_promoter_variant_counts_for_tert_alone(tmp_path):
    labels = read_labels(write_maf(tmp_path / "m.maf", "TERT 5'Flank P1", "VHL 5'Flank P1"), ["TERT", "VHL"])
    assert plain(labels.loc["P1"]) == {"TERT": 1, "VHL": 0}


@pytest.mark.parametrize(
    "header", ["gene\teffect\tsample", "SYMBOL\tConsequence\tIND", "Gene\tMutation Type\tSample ID"]
)
def test_veps_consequences_count_if_any_changes_the_protein(tmp_path, header):
    labels = {"stop_gained": 1, "splice_region_variant;missense_variant": 1, "inframe_deletion": 1}
    labels |= {"splice_donor_variant&intron_variant": 1, "frameshift_variant,NMD_transcript_variant": 1}
    labels |= {"synonymous_variant": 0, "splice_region_variant,intron_variant": 0, "3_prime_UTR_variant": 0}
    labels |= {"splice_donor_5th_base_variant": 0, "stop_retained_variant": 0}
    rows = [f"VHL\t{terms}\tP{n}" for n, terms in enumerate(labels)]
    assert list(vhl(write(tmp_path / "v.tsv", header, *rows)).values()) == list(labels.values())


def test_the_real_studys_consequences_give_the_labels_of_its_classes(data, tmp_path):
    path = data / "mutations" / "study" / "data_mutations.txt"
    renamed = write(tmp_path / "m.maf", path.read_text().replace("Variant_Classification", "old", 1))
    genes = ["TP53", "KRAS", "STK11", "TERT"]
    assert read_labels(renamed, genes).equals(read_labels(path, genes))


def test_xenas_row_for_a_sample_with_no_variant_makes_it_wild_type(tmp_path):
    lines = ["sample\tgene\tTumor_Sample_Barcode\teffect", "P1\tVHL\tP1-aliquot\tstop_gained", "P2\t\t\t"]
    assert vhl(write(tmp_path / "xena.tsv", *lines)) == {"P1": 1, "P2": 0}


def test_any_number_of_comments_may_stand_above_a_maf(tmp_path):
    comments = [f'##INFO=<ID=c{n},Number=1,Description="a, b">' for n in range(3000)]
    assert vhl(write(tmp_path / "m.maf", *comments, MAF_HEADER, "VHL\tSplice_Site\tP1")) == {"P1": 1}


class TestWhoWasSequenced:
    @pytest.fixture
    def cut_down(self, tmp_path):
        return write_maf(tmp_path / "three.maf", "VHL Splice_Site P1", "BAP1 Splice_Site P2")

    def test_a_cut_down_maf_that_lacks_a_patient_asks(self, cut_down):
        with pytest.raises(InputError, match=r"three\.maf .* lacks 1 case .* who was sequenced"):
            vhl(cut_down, patients=PATIENTS)
        assert vhl(cut_down, patients=PATIENTS[:2]) == {"P1": 1, "P2": 0}

    @pytest.mark.parametrize(("answer", "label"), [("all", 0), ("ALL", 0), (["P3"], 0), (["P1"], None)])
    def test_either_answer_settles_it(self, cut_down, answer, label):
        assert vhl(cut_down, patients=PATIENTS, sequenced=answer) == {"P1": 1, "P2": 0, "P3": label}

    def test_nothing_is_asked_if_another_file_has_the_patient(self, cut_down, tmp_path):
        assert vhl(cut_down, write(tmp_path / "l.csv", "id,VHL", "P3,1"), patients=PATIENTS)["P3"] == 1

    @pytest.mark.parametrize(
        ("genes", "samples", "asks"), [(40, 2, True), (300, 200, True), (300, 30, False), (2000, 1000, False)]
    )
    def test_few_genes_or_few_variants_for_each_sample_tell_a_cut_down_maf(
        self, tmp_path, genes, samples, asks
    ):
        maf = write_maf(
            tmp_path / "m.maf", "VHL Splice_Site S0", *spread(genes, [f"S{n}" for n in range(samples)])
        )
        assert read_label_files(maf, ["VHL"])[0][0].is_cut_down == asks

    def test_all_makes_no_wild_type_of_a_misspelt_id(self, tmp_path):
        maf = write_maf(tmp_path / "m.maf", "VHL Splice_Site 7", "VHL Splice_Site 100")
        assert vhl(maf, patients=["007", "008", "100"], sequenced="all") == {"007": None, "008": 0, "100": 1}
        assert vhl(maf, patients=["A", "B"], sequenced="all") == {"A": None, "B": None}

    def test_all_does_not_fill_a_failed_call_under_the_patients_other_id(self, tmp_path):
        maf = with_column(tmp_path, "FILTER", "VHL Splice_Site S1 oxog")
        files, _ = read_label_files(maf, ["VHL"], "all", patients={"S1": "P1", "S2": "P2"})
        assert plain(files[-1].labels("VHL", "patient_id")) == {"P1": None, "P2": 0}

    def test_the_sample_matrix_always_asks(self, tmp_path):
        lines = ["studyID:sampleId\tAltered\tVHL", "s:P1\t1\t1", "s:P2\t0\t0", "s:P3\t0\t0"]
        matrix = write(tmp_path / "sample_matrix.txt", *lines)
        with pytest.raises(InputError, match="cannot say who was sequenced"):
            vhl(matrix)
        assert vhl(matrix, sequenced="all") == {"P1": 1, "P2": 0, "P3": 0}
        assert vhl(matrix, sequenced=["P1", "P2"]) == {"P1": 1, "P2": 0, "P3": None}


class TestStudyFolder:
    @pytest.fixture
    def study(self, tmp_path):
        folder = tmp_path / "download" / "study"
        (folder / "case_lists").mkdir(parents=True)
        write_maf(folder / "data_mutations.txt", "VHL Splice_Site P1", "TP53 Splice_Site P2")
        write(folder / "case_lists" / "cases_sequenced.txt", "stable_id: s", "case_list_ids: P1\tP2\tP3\tP4")
        return folder

    def panels(self, study, *names):
        rows = [f"P{n}\t{name}\tOTHER" for n, name in enumerate(names, 1)]
        write(study / "data_gene_panel_matrix.txt", "SAMPLE_ID\tmutations\tcna", *rows)

    def test_a_panel_without_the_gene_leaves_its_samples_unknown_whatever_is_given(self, study):
        self.panels(study, "WXS", "SMALL", "LARGE", "NA", "NA")
        write(study / "data_gene_panel_small.txt", "stable_id: SMALL", "gene_list: TP53\tKRAS")
        write(study / "data_gene_panel_large.txt", "stable_id: LARGE", "gene_list: TP53\tVHL")
        expected = {"P1": 1, "P2": None, "P3": 0, "P4": 0}
        assert vhl(study) == vhl(study.parent) == vhl(study / "data_mutations.txt") == expected
        assert vhl(study, sequenced="all", patients=expected) == expected
        assert "1 patient for VHL: no label, as the panel" in read_labels(study).attrs["notes"][0]

    def test_a_panel_whose_genes_are_not_given_covers_those_in_which_it_made_a_call(self, study):
        self.panels(study, "NEW", "OLD", "NEW", "OLD")
        assert vhl(study) == {"P1": 1, "P2": None, "P3": 0, "P4": None}

    def test_the_meta_file_may_name_the_variants_their_panel_and_classes_to_leave_out(self, study):
        (study / "data_mutations.txt").unlink()
        write_maf(study / "calls.txt", "VHL Splice_Region P1", "VHL Splice_Site P2", "BAP1 Silent P2")
        write(study / "data_gene_panel_a.txt", "stable_id: A", "gene_list: VHL")
        meta = ["genetic_alteration_type: MUTATION_EXTENDED", "data_filename: calls.txt", "gene_panel: A"]
        write(study / "meta_mutations.txt", *meta, "variant_classification_filter: Silent, Splice_Region")
        assert vhl(study) == {"P1": 0, "P2": 1, "P3": 0, "P4": 0}
        assert read_labels(study)["BAP1"].isna().all()

    def test_each_of_two_studies_uses_its_own_case_list(self, study, tmp_path):
        write_maf(tmp_path / "data_mutations.txt", "VHL Splice_Site Q1")
        write(tmp_path / "cases_sequenced.txt", "case_list_ids: Q1\tQ2")
        assert vhl(study, tmp_path) == {"P1": 1, "P2": 0, "P3": 0, "P4": 0, "Q1": 1, "Q2": 0}

    def test_its_samples_join_by_their_patients_too(self, study):
        write(
            study / "data_clinical_sample.txt",
            "#Patient\t#Sample",
            "PATIENT_ID\tSAMPLE_ID",
            "A\tP1",
            "A\tP2",
            "B\tP3",
        )
        (file,), _ = read_label_files(study, ["VHL"])
        assert plain(file.labels("VHL", "patient_id")) == {"A": 1, "B": 0}


class TestGdcFolder:
    def test_every_maf_below_it_is_one_sequenced_patient(self, tmp_path):
        for name, variants in {"a": ["VHL Splice_Site P1"], "b": ["TTN Silent P2"], "c": []}.items():
            (tmp_path / name).mkdir()
            text = write_maf(tmp_path / name / "annotations.txt", *variants).read_bytes()
            (tmp_path / name / "calls.maf.gz").write_bytes(gzip.compress(b"#version gdc-1.0.0\n" + text))
            (tmp_path / name / "._calls.maf.gz").write_bytes(b"\0\5\26\7")
            (tmp_path / name / "calls.maf.gz.parcel").write_bytes(b"\0")
        write(tmp_path / "MANIFEST.txt", "id\tfilename\tmd5")
        assert vhl(tmp_path, patients=PATIENTS) == {"P1": 1, "P2": 0, "P3": None}

    def test_a_folder_without_one_is_refused(self, tmp_path):
        with pytest.raises(InputError, match=r"holds no \.maf"):
            vhl(tmp_path)
