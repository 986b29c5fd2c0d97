"""The paper's comparisons on public clear cell patients, with external validation and harmonisation."""

import argparse

import pandas as pd

import mcmo
from benchmarks.harness import DATA, heading
from mcmo.cli.study import print_study
from mcmo.study import Rivals

TABLE = DATA / "tables" / "ccrcc.csv.gz"


def comparisons(classifier: mcmo.MCMOClassifier) -> None:
    heading(f"MCMO against its parts and the baselines, {classifier.preset} preset")
    study = mcmo.evaluate(TABLE, compare=True, classifier=classifier)
    print_study(study, as_json=False)
    for gene, evaluation in study.items():
        training, site = evaluation.finding(Rivals).training["auc"], evaluation.sites["site"].alone
        print(f"\n{gene}: training AUC {training:.2f}; AUC of the site alone {site}")
        for name in ("imia", "weighted"):
            lead = evaluation.rivals[name].comparison.advantage
            similarity = f"{lead['sim_sensitivity']:+.3f} and {lead['sim_specificity']:+.3f}"
            print(f"Lead over {name} in the two similarity scores: {similarity}")
    print(study.cohort.site_effects)


def external(classifier: mcmo.MCMOClassifier) -> None:
    heading("Trained on TCGA-KIRC, tested on CPTAC-CCRCC")
    table = pd.read_csv(TABLE)
    model = mcmo.train(table[table["cohort"] == "TCGA-KIRC"], classifier=classifier)
    print_study(mcmo.evaluate(table[table["cohort"] != "TCGA-KIRC"], model=model), as_json=False)


def sites(classifier: mcmo.MCMOClassifier) -> None:
    heading("AUC with ComBat across sites, and with one site left out at a time")
    for option in ("harmonize", "group"):
        study = mcmo.evaluate(TABLE, classifier=classifier, **{option: "site"})
        print(f"--{option} site:", "; ".join(f"{gene} {result.auc}" for gene, result in study.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", action="append", choices=["robust", "paper"])
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for preset in arguments.preset or ["robust", "paper"]:
        classifier = mcmo.MCMOClassifier(preset=preset, n_jobs=arguments.jobs)
        comparisons(classifier)
        if preset == "robust":
            external(classifier)
            sites(classifier)


if __name__ == "__main__":
    main()
