"""One class gives the flags, the panel's arguments, the library's keywords and the record."""

from dataclasses import dataclass
from pathlib import Path

import pytest

import mcmo
from mcmo.cli import dataset as flags
from mcmo.cli.main import parse
from mcmo.study import StudyOptions, declarations, flag_of
from mcmo.study.declaration import declare
from support.studies import quick, simulated_table

STORED = Path(__file__).parents[1] / "formats/version1"


def test_options_come_back_whole_from_their_own_arguments():
    options = StudyOptions(
        genes=["VHL", "--json"],
        labels=["a.csv", "-b.maf"],
        clinical="age",
        group="site",
        preset="paper",
        generations=0,
        thresholds=(0.9, 0.5),
        seed=0,
        min_icc=0.75,
        compare=True,
        permutations=19,
    )
    assert flags.options_from(parse(["evaluate", "table.csv", *options.arguments()])) == options
    assert StudyOptions().arguments() == []


def test_a_field_alone_makes_a_flag_with_its_help_and_its_range(monkeypatch, capsys):
    @dataclass(frozen=True, kw_only=True)
    class Extended(StudyOptions):
        extra_rounds: int | None = declare(None, "rounds to add", metavar="N", type=int, bounds=(1, 9))

    monkeypatch.setattr(flags, "StudyOptions", Extended)
    assert flags.options_from(parse(["evaluate", "--extra-rounds", "3"])).arguments() == ["--extra-rounds=3"]
    with pytest.raises(mcmo.InputError, match="between 1 and 9, not 10"):
        Extended(extra_rounds=10)
    with pytest.raises(SystemExit):
        parse(["train", "--help"])
    assert "rounds to add" in capsys.readouterr().out


def test_the_librarys_help_lists_every_option():
    for keyword, declaration in declarations(StudyOptions).items():
        assert f"{keyword}\n    {declaration.help}" in mcmo.train.__doc__


@pytest.mark.parametrize(
    ("source", "keyword", "value"),
    [
        ("study", "preset", "paper"),
        ("study", "seed", 0),
        ("study", "harmonize", "site"),
        ("study", "thresholds", (0.9, 0.5)),
        ("model", "population", 4),
        ("model", "permutations", 9),
        ("model", "features", ["geometry_volume"]),
    ],
)
def test_an_option_that_would_be_ignored_is_refused_alike_in_the_library_and_the_shell(
    run_mcmo, source, keyword, value
):
    file = STORED / {"study": "robust.study.json", "model": "robust.json"}[source]
    with pytest.raises(mcmo.InputError, match=f"`{keyword}=` does not apply") as refusal:
        mcmo.evaluate(STORED / "features.csv", **{source: file, keyword: value})
    words = StudyOptions(**{keyword: value}).arguments()
    finished = run_mcmo("evaluate", STORED / "features.csv", f"--{source}", file, *words)
    assert finished.err == f"mcmo: error: {refusal.value}\n".replace(f"`{keyword}=`", flag_of(keyword))


@pytest.mark.parametrize("classifier", [quick(), mcmo.MCMOClassifier(), mcmo.MCMOClassifier(random_state=3)])
@pytest.mark.parametrize(
    "source", [{"study": STORED / "robust.study.json"}, {"model": STORED / "robust.json"}]
)
def test_a_classifier_is_refused_where_nothing_is_searched(classifier, source):
    with pytest.raises(mcmo.InputError, match="not apply to a"):
        mcmo.evaluate(STORED / "features.csv", classifier=classifier, **source)


def test_a_classifier_still_gives_a_saved_model_thresholds_and_a_record_jobs():
    moved = mcmo.MCMOClassifier(thresholds=(0.9, 0.3))
    study = mcmo.evaluate(STORED / "features.csv", model=STORED / "robust.json", classifier=moved)
    assert study["VHL"].validation.thresholds == (0.9, 0.3)
    assert list(
        mcmo.evaluate(study=STORED / "robust.study.json", classifier=mcmo.MCMOClassifier(n_jobs=2))
    ) == ["VHL"]


def test_keywords_and_a_classifier_give_one_model_and_may_not_contradict():
    table = simulated_table(30)
    by_keyword = mcmo.train(table, "VHL", population=4, generations=1)
    assert by_keyword.checksum == mcmo.train(table, "VHL", classifier=quick()).checksum
    with pytest.raises(mcmo.InputError, match="Give it once"):
        mcmo.train(table, "VHL", population=5, classifier=quick())
