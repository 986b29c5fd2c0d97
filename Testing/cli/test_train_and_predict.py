import json
import signal
import subprocess
import sys

import pandas as pd
import pytest
import SimpleITK as sitk

import mcmo
from mcmo.cli.main import main
from mcmo.samples.synthetic import synthetic_case
from support.studies import QUICK, simulated_table

GENES = ["VHL", "PBRM1", "BAP1"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", str(folder), "--jobs", "1"]) == 0
    return folder


@pytest.fixture
def table(tmp_path):
    simulated_table(40).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_the_real_table_trains_a_model_that_predicts_a_real_scan(data, tmp_path, run_mcmo):
    tables, case, model = data / "tables", data / "ct/kidney/case0", tmp_path / "ccrcc.json"
    genes = [word for gene in GENES for word in ("--gene", gene)]
    trained = run_mcmo(
        "train", tables / "ccrcc.csv.gz", *genes, "--pyradiomics-params", tables / "ccrcc_params.yaml",
        "-o", model, "--json", *QUICK,
    )  # fmt: skip
    results = json.loads(trained.out)
    assert [(gene, result["mutants"]) for gene, result in results.items()] == list(
        zip(GENES, [105, 53, 21], strict=True)
    )
    assert all(0.4 < result["auc"]["mean"] < 0.72 for result in results.values())
    assert "TCGA-B0" not in model.read_text()

    scan = (case / "arterial.nii.gz", case / "mask.nii.gz")
    printed = json.loads(run_mcmo("predict", model, *scan, "--segment", 2, "--json").out)
    expected = mcmo.load_model(model).predict_case(*scan, segment=2)
    assert [(p["gene"], p["score"], p["probability"]) for p in printed] == [
        (gene, p.score, p.probability) for gene, p in expected.items()
    ]
    assert sum(p["call"] == "indeterminate" for p in printed) >= 2
    assert not any("unlike" in reason for p in printed for reason in p["reasons"])
    brighter = mcmo.load_model(model).predict_case(sitk.ReadImage(scan[0]) + 100, scan[1], 2)
    assert all("221 HU is unlike" in " ".join(p.reasons) for p in brighter.values())


def test_the_demo_finds_its_planted_signal_and_says_everywhere_that_it_is_synthetic(demo, run_mcmo):
    assert mcmo.load_model(demo / "model.json").genes["VHL"].validation.beats_chance
    scan = (demo / "new-case.nrrd", demo / "new-case.seg.nrrd")
    assert "synthetic" in run_mcmo("predict", demo / "model.json", *scan).out
    for record in json.loads(run_mcmo("predict", demo / "model.json", *scan, "--json").out):
        assert "synthetic" in " ".join(record["notes"])
    assert all(
        "synthetic" in (demo / page).read_text(encoding="utf-8") for page in ("study.html", "case.html")
    )


def test_any_model_trained_on_the_demos_table_says_so(demo, tmp_path, run_mcmo):
    finished = run_mcmo("train", demo / "features.csv", "--gene", "VHL", "-o", tmp_path / "mine.json", *QUICK)
    assert "synthetic" in finished.out
    assert "Demonstration only" in mcmo.load_model(tmp_path / "mine.json").describe()


def test_the_demo_will_not_write_among_the_users_files(table, run_mcmo):
    finished = run_mcmo("demo", table.parent)
    assert (finished.status, "holds other files" in finished.err) == (2, True)


def test_a_list_of_scans_and_their_table_give_the_same_scores_and_a_failed_case_stops_no_other(
    demo, run_mcmo
):
    cases = pd.read_csv(demo / "cohort.csv")[:3]
    cases.loc[1, "mask"] = "absent.nrrd"
    cases.to_csv(demo / "three.csv", index=False)
    outputs = ("-o", demo / "predictions.csv", "--report", demo / "three.html")
    from_scans = run_mcmo("predict", demo / "model.json", "--cohort", demo / "three.csv", "--json", *outputs)
    from_table = run_mcmo("predict", demo / "model.json", "--table", demo / "features.csv", "--json")
    expected = {(p["case_id"], p["gene"]): p["score"] for p in json.loads(from_table.out)}
    scores = {(p["case_id"], p["gene"]): p["score"] for p in json.loads(from_scans.out)}
    assert (from_scans.status, len(scores)) == (1, 6)
    assert f"Failed: {cases['case_id'][1]}" in from_scans.err
    assert scores == pytest.approx({key: expected[key] for key in scores})
    assert pd.read_csv(demo / "predictions.csv")["score"].tolist() == pytest.approx(list(scores.values()))
    assert (demo / "three.html").read_text(encoding="utf-8").count("<img") == 2


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [("-o cohort.csv", "also an input"), ("-o a.html --report ./a.html", "Two outputs")],
)
def test_predictions_overwrite_neither_a_folders_list_nor_each_other(
    demo, run_mcmo, monkeypatch, outputs, cause
):
    monkeypatch.chdir(demo)
    refused = run_mcmo("predict", "model.json", "--cohort", ".", *outputs.split())
    assert refused.status == 2
    assert cause in refused.err


def test_the_kidney_is_not_mistaken_for_a_tumour(demo):
    predictions = mcmo.load_model(demo / "model.json").predict_case(*synthetic_case(0), "Kidney")
    assert all(
        p.call == "indeterminate" and "like an organ" in " ".join(p.reasons) for p in predictions.values()
    )


def test_prediction_imports_none_of_the_training_libraries(demo):
    script = (
        "import sys, mcmo\n"
        "from mcmo.cli.main import main\n"
        "mcmo.load_model(sys.argv[1]).predict_case(*sys.argv[2:])\n"
        "main(['predict', '--json', *sys.argv[1:]])\n"
        "heavy = {'sklearn', 'pandas', 'matplotlib', 'joblib', 'tqdm', 'jinja2'}\n"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    files = [demo / name for name in ("model.json", "new-case.nrrd", "new-case.seg.nrrd")]
    finished = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


def test_evaluate_prints_every_measure_with_its_interval(table, run_mcmo):
    result = json.loads(run_mcmo("evaluate", table, "--gene", "VHL", "--json", *QUICK).out)["VHL"]
    assert result["beats_chance"] is True
    for name in (
        "auc",
        "accuracy",
        "sensitivity",
        "specificity",
        "sim_sensitivity",
        "sim_specificity",
        "brier",
    ):
        assert 0 <= result[name]["low"] < result[name]["mean"] < result[name]["high"] <= 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "table.csv", "-o", "table.csv"], "also an input"),
        (["train", "table.csv", "-o", "m.json", "--report", "m.json"], "Two outputs"),
        (["train", "table.csv", "-o", "m.json", "--gene", "VLH"], "VLH"),
        (["train", "absent.csv", "-o", "m.json"], "absent.csv"),
        (["train", "table.csv", "-o", "m.json", "--thresholds", "90", "90"], "between 0 and 1"),
        (["train", "table.csv", "-o", "m.json", "--seed", "-1"], "seed"),
        (["evaluate", "table.csv", "--permutations", "-5"], "permutations"),
        (["evaluate", "table.csv", "--min-icc", "75"], "between 0 and 1"),
        (["evaluate", "table.csv", "--by", "sex"], "sex"),
        (["evaluate", "table.csv", "--harmonize", "case_id"], "at least two values"),
        (["evaluate", "--study", "table.csv"], "not an mcmo study"),
        (["evaluate", "--study", "s.json", "--preset", "paper"], "--preset does not apply"),
        (["evaluate"], "Give a feature table"),
        (["predict", "table.csv", "--table", "table.csv"], "not an mcmo model"),
        (["predict", "m.json", "ct.nii"], "Give one thing"),
    ],
)
def test_refused_input_exits_2_with_one_message_and_writes_nothing(
    table, run_mcmo, monkeypatch, words, message
):
    monkeypatch.chdir(table.parent)
    before = table.read_bytes()
    status, out, err = run_mcmo(*words)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in table.parent.iterdir()} == {table: before}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no polite kill")
@pytest.mark.parametrize(("how", "status"), [("SIGTERM", 130), ("SIGKILL", -9)])
def test_stopping_a_training_run_leaves_the_earlier_model(table, how, status):
    model = table.with_name("model.json")
    model.write_text(earlier := '{"format": "mcmo model"}')
    command = [
        sys.executable,
        "-m",
        "mcmo",
        "train",
        table,
        "-o",
        model,
        "--progress",
        "lines",
        "--jobs",
        "1",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        next(line for line in child.stderr if '"done": 2' in line and "Validating" in line)
        child.send_signal(getattr(signal, how))
        assert "Traceback" not in child.stderr.read()
    assert child.returncode == status
    assert (model.read_text(), len(list(table.parent.iterdir()))) == (earlier, 2)
