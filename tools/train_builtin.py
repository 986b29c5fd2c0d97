"""Train builtin:kidney with the product, and print the tables of docs/builtin-model.md.

    python tools/train_builtin.py DATA/tables

The design is fixed: each patient's first scan, phases mixed, the default preset and seed.
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import roc_auc_score

import mcmo
from mcmo.model import BUILTIN_KIDNEY, model_path

GENES = ["VHL", "PBRM1", "BAP1"]
SUBTYPE = {"clear_cell": "subtype=clear_cell_rcc"}
PATHOLOGY = {"high_grade": "grade=3,4", "pT3": "pT=3,4"}
WORDS = {
    "clear_cell": ("clear cell", "another subtype"),
    "high_grade": ("grade 3 or 4", "grade 1 or 2"),
    "pT3": ("pT3 or pT4", "pT1 or pT2"),
}
REMARKS = (
    "Every result after the first assumes that the tumour is clear cell.",
    "A negative first result does not rule that out: half of the test's clear cell tumours had one.",
    "Grade and stage were not shown to be predicted better than by the tumour's size alone.",
    "CT was not shown to predict VHL, PBRM1 or BAP1 in these patients. Training on your own cohort is the "
    "way to find out more.",
)


def first_scans(folder: Path, name: str) -> pd.DataFrame:
    scans = pd.read_csv(folder / name).drop_duplicates("patient_id")
    return scans.merge(pd.read_csv(folder / "renal_patients.csv"), on="patient_id")


def train(
    table: pd.DataFrame, is_test: pd.Series, folder: Path, outcomes: dict[str, str], genes: list[str]
) -> tuple[mcmo.Model, mcmo.Study]:
    """The phase, collection and site stay in the table, so that they are checked as confounders."""
    sources = [definition.partition("=")[0] for definition in outcomes.values()]
    features = [name for name in table if name.startswith("original_")]
    columns = ["case_id", "patient_id", "phase", "collection", "site", *sources, *genes, *features]
    with TemporaryDirectory() as scratch:
        record = Path(scratch) / "kidney.study.json"
        model = mcmo.train(
            table[columns].copy().assign(split=is_test.map({True: "test", False: "train"})),
            genes,
            outcome=outcomes,
            settings=mcmo.FeatureSettings(pyradiomics_params=folder / "ccrcc_params.yaml"),
            record=record,
        )
        return model, mcmo.evaluate(study=record)


def joined(first: mcmo.Model, second: mcmo.Model) -> mcmo.Model:
    both, genes = first.genes | second.genes, {}
    for outcome, (positive, negative) in WORDS.items():
        classes = replace(both[outcome].classes, positive=positive, negative=negative)
        genes[outcome] = replace(both[outcome], classes=classes)
    return replace(
        first,
        name="The built-in kidney model",
        population="a solid renal tumour on corticomedullary or nephrographic CT",
        genes=genes | {gene: both[gene] for gene in GENES},
        training_hashes=tuple(sorted(first.training_hashes + second.training_hashes)),
        scanners={},
        remarks=REMARKS,
    )


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def verdict(result: mcmo.Evaluation) -> str:
    if result.confounders:
        return f"May only reflect the {' or '.join(result.confounders)}"
    if not result.beats_chance:
        return "Not shown to beat chance"
    return "Beats chance and size" if result.adds_to_size else "Beats chance, but not size"


def print_results(results: dict[str, mcmo.Evaluation]) -> None:
    print_row(
        ["Outcome", "Patients (positive)", "AUC", "Sensitivity", "Specificity", "Size alone", "Verdict"]
    )
    for outcome, development in results.items():
        for title, result in ((outcome, development), (f"{outcome}, test", development.test_set)):
            if result:
                counts = f"{result.validation.cases} ({result.validation.mutants})"
                rates = (f"{result.metrics[name].mean:.2f}" for name in ("sensitivity", "specificity"))
                size = result.rivals["volume"].comparison.metrics["auc"]
                print_row([title, counts, f"{result.auc}", *rates, f"{size.mean:.2f}", verdict(result)])


def print_automatic(model: mcmo.Model, folder: Path) -> None:
    """The same scans with a network's outline, of the patients that each outcome was not trained on."""
    automatic = first_scans(folder, "renal_scans_automatic.csv.gz").set_index("case_id")
    drawn = pd.read_csv(folder / "renal_scans.csv.gz").set_index("case_id").loc[automatic.index]
    is_kits, is_clear = automatic["collection"] == "KiTS19", automatic["subtype"] == "clear_cell_rcc"
    labels = {
        "clear_cell": is_clear[~is_kits],
        "high_grade": automatic["grade"][is_kits & is_clear].dropna() >= 3,
        "pT3": automatic["pT"][is_kits & is_clear].dropna() >= 3,
    }
    by_hand, by_network = (
        model.predict_table(table.filter(like="original_").reset_index()).set_index(["gene", "case_id"])
        for table in (drawn, automatic)
    )
    print_row(["Outcome", "Patients (positive)", "AUC, drawn", "AUC, automatic", "Same side of the cut-off"])
    for outcome, truth in labels.items():
        first, second = (rows.loc[outcome, "score"][truth.index] for rows in (by_hand, by_network))
        aucs = (f"{roc_auc_score(truth, scores):.2f}" for scores in (first, second))
        agreement = ((first > 0.5) == (second > 0.5)).mean()
        print_row([outcome, f"{len(truth)} ({truth.sum()})", *aucs, f"{agreement:.0%}"])


def main(folder: Path) -> None:
    table = first_scans(folder, "renal_scans.csv.gz")
    is_kits, is_clear = table["collection"] == "KiTS19", table["subtype"] == "clear_cell_rcc"
    subtype, subtype_study = train(table, ~is_kits, folder, SUBTYPE, [])
    others, others_study = train(table[is_clear], is_kits[is_clear], folder, PATHOLOGY, GENES)
    results = {**subtype_study, **others_study}
    print_results(results)
    model = joined(subtype, others)
    print_automatic(model, folder)
    claims = [results[gene].beats_chance for gene in GENES] + [results[o].adds_to_size for o in PATHOLOGY]
    test = results["clear_cell"].test
    if any(claims) or test is None or not 0.4 < test.metrics["sensitivity"].mean < 0.6:
        sys.exit("The remarks are no longer true of these results. Rewrite them, and run this again.")
    model.save(model_path(BUILTIN_KIDNEY))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
