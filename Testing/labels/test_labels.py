import pandas as pd
import pytest

from mcmo.base import InputError
from mcmo.cohort import holds_labels, read_label
from mcmo.labels import read_labels
from support.tables import MAF_HEADER, plain, write, write_maf, write_workbook

CHANGES_THE_PROTEIN = [
    *("Missense_Mutation", "Nonsense_Mutation", "Nonstop_Mutation", "Frame_Shift_Del", "Frame_Shift_Ins"),
    *("In_Frame_Del", "In_Frame_Ins", "Splice_Site", "Translation_Start_Site"),
]
WORDS = {
    1: ["1", "1.0", "yes", "TRUE", "Mutant", "MUT", "positive", " mutated. ", "H115N", "p.Val234Leu"],
    0: ["0", "0,0", "No", "false", "wild type", "Wild-Type", "WT", "negative", "no alteration"],
    None: ["", "NA", "n/a", "NS", "NP", "not profiled", "Unknown", "[Not Available]", "#N/A"],
}
WORDS[1] += ["E1695* (driver)", "Q2134*, S1653L", "L146* X212_splice", "P172Rfs*29", "N219_C227del", "*214*"]
WORDS[1] += ["K128= *1583Nfs*64", "c.194C>G (p.Ser65Trp)", "NM_000551.4:c.194C>G p.(S65W)", "Frame_Shift_Del"]
WORDS[0] += ["p.L100=", "L100L", "p.Leu100Leu", "p.(Leu100=)", "p.Leu100%3D", "p.(=)", "A5A; L100=", "Silent"]
# REDCap
WORDS[1] += ["Checked", "1, Yes", "Mutant (2)"]
WORDS[0] += ["Unchecked", "1, Wild type", "No (0)"]
WORDS[None] += ["Not collected", "NASK", "Asked but unknown", "Unknown (UNK)", "99, Not done", "Pending"]


def vhl(*paths, **options):
    return plain(read_labels(paths, ["VHL"], **options)["VHL"])


def sheet(path, *rows, header="case_id,VHL"):
    return write(path, header, *rows)


@pytest.mark.parametrize(
    ("word", "label"), [(word, label) for label, words in WORDS.items() for word in words]
)
def test_each_word_for_a_label_is_understood(tmp_path, word, label):
    assert vhl(sheet(tmp_path / "l.csv", f'P1,"{word}"')) == {"P1": label}


@pytest.mark.parametrize(
    "word",
    [
        "maybe",
        "2",
        "-1",
        "0.5",
        "VUS",
        "AMP",
        "T1a",
        "G3",
        "none",
        "-",
        "WT?",
        "ND",
        "unchecked",
        "=",
        "c.194C>G",
    ],
)
def test_any_other_word_or_a_third_class_is_refused_by_its_cell(tmp_path, word):
    with pytest.raises(InputError, match=r"l\.csv, row 4, column VHL: .* is not a label"):
        vhl(sheet(tmp_path / "l.csv", "P1,1", "P2,0", f"P3,{word}"))


def test_a_dash_is_wild_type_beside_a_plus(tmp_path):
    assert vhl(sheet(tmp_path / "l.csv", "P1,+", "P2,-")) == {"P1": 1, "P2": 0}


def test_only_the_patients_asked_for_must_have_a_label(tmp_path):
    path = sheet(tmp_path / "l.csv", "P1,-", "P2,+", "P3,see the chart", "P4,1", "P4,0")
    assert vhl(path, patients=["P1", "P9"]) == {"P1": 0, "P9": None}
    with pytest.raises(InputError, match=r"row 4.* is not a label"):
        vhl(path, patients=["P1", "P3"])


@pytest.mark.parametrize(
    "lines",
    [
        [
            "record_id,redcap_event_name,genes___vhl,genes___bap1",
            "1,baseline,1,0",
            "1,year_1,,",
            "2,baseline,0,1",
        ],
        [
            "Record ID,Complete?,Mutated genes (choice=VHL),Complete?",
            "1,Complete,Checked,Complete",
            "2,Complete,Unchecked,Incomplete",
        ],
    ],
)
def test_both_of_redcaps_exports_are_read(tmp_path, lines):
    assert vhl(write(tmp_path / "redcap.csv", *lines)) == {"1": 1, "2": 0}


def test_cptacs_row_of_column_types_is_no_patient(tmp_path):
    assert vhl(sheet(tmp_path / "l.csv", ",NUM,BIN", "P1,61,1", header="Case_ID,Age,VHL")) == {"P1": 1}


def test_a_column_of_protein_changes_holds_labels_and_one_of_names_does_not():
    assert holds_labels(["H115N", "WT", "", "p.Val234Leu", "-"])
    assert not holds_labels(["H115N", "Smith"])


def test_a_missing_label_is_missing_for_that_gene_only(tmp_path):
    labels = read_labels(sheet(tmp_path / "l.csv", "P1,,1,x", header="Patient,vhl,BAP1 status,note"))
    assert plain(labels.loc["P1"]) == {"VHL": None, "BAP1": 1}


def test_a_workbook_and_a_dataframe_give_the_same_labels(tmp_path):
    rows = [["Mutations"], [], ["Patient ID", "VHL"], [7, True], ["007", 0], ["P1", None], ["Total", 2]]
    labels = read_labels(write_workbook(tmp_path / "l.xlsx", Notes=[["case_id", "age"], [7, 61]], Genes=rows))
    assert plain(labels["VHL"]) == {"007": 0, "7": 1, "P1": None}
    pd.testing.assert_frame_equal(read_labels(labels), labels)


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [("case_id,VHL", ",1", "row 3 has a label but no"), ("n,VHL", "2,0", "no column")],
)
def test_a_label_without_an_id_is_refused(tmp_path, header, row, cause):
    with pytest.raises(InputError, match=cause):
        vhl(sheet(tmp_path / "l.csv", "1,1", row, header=header))


def test_in_a_maf_silent_and_non_coding_variants_do_not_count(tmp_path):
    others = ["Silent", "Intron", "IGR", "3'UTR", "5'UTR", "3'Flank", "5'Flank"]
    maf = write_maf(tmp_path / "m.maf", *(f"VHL {kind} {kind}" for kind in CHANGES_THE_PROTEIN + others))
    assert vhl(maf) == dict.fromkeys(CHANGES_THE_PROTEIN, 1) | dict.fromkeys(others, 0)


def test_an_unknown_variant_class_is_refused_and_not_taken_for_silent(tmp_path):
    with pytest.raises(InputError, match="row 2: 'stopgain' is not a variant class"):
        vhl(write_maf(tmp_path / "m.maf", "VHL stopgain P1"))


@pytest.fixture
def maf(tmp_path):
    return write_maf(tmp_path / "m.maf", "VHL Splice_Site P1", "VHL Silent P1", "TTN Missense_Mutation P2")


def test_a_sample_with_no_variant_in_the_gene_is_wild_type_and_an_absent_one_is_missing(maf):
    assert vhl(maf) == {"P1": 1, "P2": 0}
    assert "like a panel or a filtered file" in read_labels(maf).attrs["notes"][0]


@pytest.mark.parametrize(
    "lines",
    [["P3", "P1"], ["P3,P1"], ["case_id,age", "P1,50", "P3,60"], ["stable_id: x", "case_list_ids: P3\tP1"]],
)
def test_a_sequenced_sample_that_the_maf_lacks_is_wild_type(tmp_path, maf, lines):
    expected = {"P1": 1, "P2": 0, "P3": 0}
    assert vhl(maf, sequenced=write(tmp_path / "s.txt", *lines)) == expected
    assert vhl(maf, sequenced=["P1", "P3"]) == expected


def test_a_maf_may_name_its_sequenced_samples_above_the_header(tmp_path):
    lines = ["#version 2.4", "#sequenced_samples: P1 P3", MAF_HEADER, "VHL\tSplice_Site\tP1"]
    assert vhl(write(tmp_path / "m.maf", *lines)) == {"P1": 1, "P3": 0}


def test_a_cohort_whose_maf_never_names_the_gene_does_not_become_wild_type(tmp_path, maf):
    panel = write_maf(tmp_path / "panel.maf", "BAP1 Splice_Site Q1", "BAP1 Silent Q2")
    assert vhl(maf, panel) == {"P1": 1, "P2": 0}
    assert vhl(maf, panel, sequenced=["P3", "Q1"]) == {"P1": 1, "P2": 0, "P3": 0, "Q1": None}


def test_files_of_one_patient_each_are_read_as_one_maf(tmp_path):
    first, second = (
        write_maf(tmp_path / "1", "VHL Splice_Site P1"),
        write_maf(tmp_path / "2", "TTN Silent P2"),
    )
    assert vhl(first, second) == {"P1": 1, "P2": 0}


def test_a_maf_saved_as_a_workbook_reads_the_same(tmp_path, maf):
    rows = [line.split("\t") for line in maf.read_text().splitlines()]
    assert vhl(write_workbook(tmp_path / "m.xlsx", Data=rows)) == vhl(maf)


def test_a_gene_that_no_file_names_is_refused(tmp_path, maf):
    with pytest.raises(InputError, match=r"VLH is not named in .*m\.maf.*misspelt"):
        read_labels([maf, sheet(tmp_path / "l.csv", "P1,1")], ["VHL", "VLH"], sequenced=["P9"])


def test_tcga_barcodes_become_patients_and_normal_samples_are_ignored(tmp_path):
    variants = [
        "VHL Splice_Site TCGA-AA-0001-01A-11D-A36X-10",
        "TTN Silent TCGA-AA-0001-05A",
        "VHL Splice_Site TCGA-AA-0002-11A",
        "TTN Silent TCGA-AA-0002-01A",
        "VHL Splice_Site TCGA-AA-0003-10A",
    ]
    rows = ["TCGA-AA-0001-01,1", "TCGA-AA-0001-05,0", "TCGA-AA-0002-11,1", "TCGA.AA.0002.01,0"]
    for path in (write_maf(tmp_path / "m.maf", *variants), sheet(tmp_path / "l.csv", *rows)):
        assert vhl(path) == {"TCGA-AA-0001": 1, "TCGA-AA-0002": 0}


def test_files_combine_and_a_missing_label_conflicts_with_none(tmp_path, maf):
    other = sheet(tmp_path / "l.csv", "P1,NS", "P2,0", "P3,", "P3,1", "P3,1")
    assert vhl(maf, other) == vhl(other, maf) == {"P1": 1, "P2": 0, "P3": 1}


@pytest.mark.parametrize("ids", [("P1", "P1"), ("TCGA-AA-0001", "TCGA-AA-0001-01")])
def test_labels_that_conflict_within_a_file_are_refused(tmp_path, ids):
    with pytest.raises(InputError, match="mutant for VHL in row 2 but wild type in row 3"):
        vhl(sheet(tmp_path / "l.csv", f"{ids[0]},1", f"{ids[1]},0"))


def test_labels_that_conflict_between_files_are_refused(tmp_path, maf):
    with pytest.raises(InputError, match=r"P2 is mutant for VHL in .*l\.csv but wild type in .*m\.maf"):
        vhl(maf, sheet(tmp_path / "l.csv", "P2,1"))


def test_cbioportals_mutation_column_is_preferred_to_the_one_with_copy_numbers(tmp_path):
    rows = ["S1,HOMDEL (driver),no alteration", "S2,H115N,H115N"]
    assert vhl(sheet(tmp_path / "l.csv", *rows, header="Sample ID,VHL,VHL: MUT")) == {"S1": 0, "S2": 1}


def test_cbioportals_transposed_download_is_turned_round(tmp_path):
    lines = ["STUDY_ID\ts\ts\ts", "SAMPLE_ID\tS1\tS2\tS3", "TTN\tWT\tWT\tNS", "VHL\tH115N\tWT\tNS"]
    assert vhl(write(tmp_path / "l.txt", *lines)) == {"S1": 1, "S2": 0, "S3": None}


@pytest.mark.parametrize("corner", ["sample", "xena_sample", "Gene Symbol", ""])
def test_a_table_with_a_row_for_each_gene_is_turned_round_whatever_its_corner(tmp_path, corner):
    lines = [f"{corner}\tEntrez_Gene_Id\tS1\tS2", "TTN\t7273\t0\t1", "VHL\t7428\t1\t0"]
    assert vhl(write(tmp_path / "xena.tsv", *lines)) == {"S1": 1, "S2": 0}


def test_a_sheet_whose_first_column_holds_a_genes_name_is_not_turned_round(tmp_path, maf):
    assert vhl(maf, sheet(tmp_path / "l.csv", "VHL,P1", "VHL,P2", header="syndrome,case_id")) == vhl(maf)


# File, gene, and its mutant, wild-type and missing counts, from the data's notes or counted with awk.
REAL_FILES = [
    ("kirc_mc3.maf.gz", "VHL", (171, 197, 1)),
    ("kirc_mc3.maf.gz", "PBRM1", (148, 221, 0)),
    ("kirc_mc3.maf.gz", "BAP1", (38, 331, 0)),
    ("kirc_export_vhl.txt", "VHL", (166, 236, 110)),
    ("kirc_export_bap1_pbrm1.txt", "BAP1", (38, 364, 110)),
    ("kirc_export_bap1_pbrm1.txt", "PBRM1", (145, 257, 110)),
    ("study/data_mutations.txt", "TP53", (141, 99, 0)),
    ("study", "TP53", (141, 99, 0)),
    ("sample_matrix.txt", "TP53", (5, 10, 0)),
    ("alterations_across_samples.tsv", "TP53", (5, 10, 0)),
]


@pytest.mark.parametrize(("name", "gene", "counts"), REAL_FILES)
def test_each_real_file_gives_its_known_counts(data, name, gene, counts):
    labels = read_labels(data / "mutations" / name, gene, sequenced="all" if "matrix" in name else None)[gene]
    assert ((labels == 1).sum(), (labels == 0).sum(), labels.isna().sum()) == counts


def test_every_real_file_is_listed(data):
    folder = data / "mutations"
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert files - {name for name, _, _ in REAL_FILES} == {"study/cases_sequenced.txt"}


def test_the_real_maf_gives_the_patients_that_pandas_finds(data):
    path = data / "mutations" / "kirc_mc3.maf.gz"
    variants = pd.read_csv(path, sep="\t", dtype=str)
    counted = variants[variants.Variant_Classification.isin(CHANGES_THE_PROTEIN)]
    passed = counted[counted.FILTER.isin(["PASS", "wga"])]
    for gene, labels in read_labels(path).items():
        expected = passed.Tumor_Sample_Barcode_min[passed.Hugo_Symbol == gene]
        assert set(labels.index[labels == 1]) == set(expected)
    assert all(read_label(change) == 1 for change in counted.HGVSp_Short if change != ".")


def test_the_real_list_of_sequenced_samples_completes_a_filtered_maf(data, tmp_path):
    study = data / "mutations" / "study"
    header, *lines = (study / "data_mutations.txt").read_text().splitlines()
    filtered = write(tmp_path / "m.maf", header, *(line for line in lines if line.startswith("TP53\t")))
    completed = read_labels(filtered, "TP53", sequenced=study / "cases_sequenced.txt")
    assert len(read_labels(filtered, "TP53")) < len(completed) == 240
    pd.testing.assert_frame_equal(completed, read_labels(study, "TP53"))


def test_two_downloads_of_one_real_study_agree_on_every_gene(data):
    matrix, table = (data / "mutations" / n for n in ("sample_matrix.txt", "alterations_across_samples.tsv"))
    genes = matrix.read_text().splitlines()[0].split("\t")[2:]
    pd.testing.assert_frame_equal(read_labels(matrix, genes, sequenced="all"), read_labels(table, genes))
