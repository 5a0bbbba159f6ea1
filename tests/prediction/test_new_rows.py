"""`apply` and `final()` read and check a new row as the study did, whatever the kind of model."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import calibreport
from helpers import invoke, risks, write_study

HEADER = "initials,age,sex,cholesterol,diabetes"
USUAL = "AB,60,male,200,yes"
TERMS = {"age": 0.115, "sex == 'male'": 0.55, "diabetes == 'yes'": 1.2, "cholesterol": 0.001}
MODELS = {
    "regression": {"kind": "regression"},
    "boosting": {"kind": "gradient_boosting", "tune": {}, "params": {"max_iter": 20, "max_depth": 2}},
    "rule": {"kind": "equation", "intercept": -7.5, "terms": TERMS},
}
every_model = pytest.mark.parametrize("model", MODELS)


def cohort(n=500):
    generator = np.random.default_rng(0)
    table = pd.DataFrame({"age": generator.integers(25, 75, n), "sex": generator.choice(["male", "female"], n)})
    table["cholesterol"] = generator.normal(220, 45, n).round().astype(int)
    table["diabetes"] = generator.choice(["yes", "no"], n)
    logit = -6 + 0.08 * table.age + 0.006 * table.cholesterol + (table.sex == "male") + (table.diabetes == "yes")
    table["y"] = (generator.random(n) < expit(logit - 1)).astype(int)
    table.loc[:19, "cholesterol"] = 999
    return table


class Study:
    def __init__(self, folder, table, **keys):
        self.folder, self.file = folder, write_study(folder, table, bootstrap={"replicates": 20}, **keys)
        self.analysis = calibreport.compute(self.file, jobs=1)
        self.analysis.save(folder / "output")

    def apply(self, text, *options):
        """The status, the table that was written, and what was said."""
        new, out = self.folder / "new.csv", self.folder / "risks.csv"
        new.write_text(text, encoding="utf-8")
        out.unlink(missing_ok=True)
        status, said = invoke("apply", self.folder / "output", new, "--out", out, *options)
        return status, pd.read_csv(out, dtype={"initials": str}) if out.exists() else None, said

    def risks(self, model, *rows):
        """Each row's uncalibrated risk and note, on which `apply` and `final()` must agree."""
        text = "\n".join([HEADER, *rows])
        _, table, _ = self.apply(text, "--model", model, "--calibrator", "none", "--study", self.file)
        notes = table["risk_note"].fillna("").tolist() if "risk_note" in table else [""] * len(table)
        final, frame = self.analysis.final(model, "none"), pd.read_csv(io.StringIO(text))
        np.testing.assert_allclose(final.predict_proba(frame)[:, 1], table.uncalibrated_risk, rtol=0, atol=1e-9)
        assert final.notes(frame).tolist() == notes
        return table.uncalibrated_risk.to_numpy(), notes


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    keys = {"data": {"path": "data.csv", "missing": {"cholesterol": [999]}, "detection_limit": "half"}}
    keys |= {"models": [{"name": name, **model} for name, model in MODELS.items()], "predictions": None}
    keys |= {"include": [{"where": "age >= 30", "otherwise": "too young"}], "missing": "median", "design": "holdout"}
    return Study(tmp_path_factory.mktemp("study"), cohort(), calibrators=["platt"], **keys)


@every_model
@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("CD,60,M,200,yes", "never saw 'M' in sex"),
        ("CD,60,male,200,1", "never saw '1' in diabetes"),
        ("CD,720,male,200,yes", "age is 720, far beyond"),
        ("CD,-99,male,200,yes", "age is -99, far beyond"),
        ("CD,60,male,5.2,yes", "cholesterol is 5.2, far beyond"),
        ("CD,60-65,male,200,yes", "age '60-65' is not a number"),
        ("CD,<65,male,200,yes", "age '<65' is a band of values"),
        ("CD,>28,male,200,yes", "age '>28' is a band of values"),
        ("CD,27,male,200,yes", "not eligible for the study (too young; it needs age >= 30)"),
        ("CD,,,,", "every predictor is missing"),
    ],
)
def test_a_row_that_cannot_be_trusted_gets_a_reason_and_costs_no_other_its_risk(study, model, row, reason):
    found, notes = study.risks(model, USUAL, row, USUAL)
    assert (np.isnan(found).tolist(), notes[0], notes[2]) == ([False, True, False], "", "")
    assert notes[1].startswith("No risk: ")
    assert reason in notes[1]
    assert found[0] == found[2]


@every_model
def test_codes_limits_and_spellings_are_read_as_in_the_study(study, model):
    pairs = ["CD,60,male,999,yes", "CD,60,male,,yes", "CD,60,male,<140,yes", "CD,60,male,70,yes"]
    found, notes = study.risks(model, *pairs, "CD,60, Male ,200,YES", USUAL)
    assert np.isfinite(found).all()
    assert found[::2].tolist() == found[1::2].tolist()
    assert notes[0] == notes[1] == "Note: cholesterol is missing, and was taken to be the study's median."
    assert notes[2].startswith("Note: cholesterol '<140' was taken to be 70")


@every_model
def test_a_value_a_little_beyond_the_range_gets_its_risk_and_a_note(study, model):
    found, notes = study.risks(model, "CD,85,male,200,yes", USUAL)
    assert found[0] > found[1]
    assert notes[0].startswith("Note: age is 85, a little beyond")


def test_a_published_equation_gives_the_risk_worked_out_by_hand(study):
    found, _ = study.risks("rule", USUAL, "CD,40,female,<140,no")
    np.testing.assert_allclose(found, expit([-7.5 + 6.9 + 0.55 + 1.2 + 0.2, -7.5 + 4.6 + 0.07]))


@pytest.mark.parametrize("initials", ["SD", "Mean", "Total", "NA", "007", "=1+1"])
def test_no_patient_is_taken_for_a_summary(study, initials):
    status, table, _ = study.apply("\n".join([HEADER, USUAL, USUAL, USUAL, USUAL.replace("AB", initials)]))
    assert (status, len(table), table.iloc[:, -1].nunique(dropna=False)) == (0, 4, 1)
    assert initials in (study.folder / "risks.csv").read_text("utf-8").splitlines()[-1].split(",")[0]


def test_a_total_gets_no_risk(study):
    found, notes = study.risks("rule", USUAL, "CD,40,female,220,no", "EF,50,male,180,no", "Mean,50,,200,")
    assert np.isnan(found).tolist() == [False, False, False, True]
    assert notes[3] == "No risk: this row looks like a total or a note below the table."


@pytest.mark.parametrize("line", ["CD,60,male,200", "CD,60,5,male,200,yes"])
@pytest.mark.parametrize("after", [0, 1])
def test_a_line_of_another_width_costs_no_other_its_risk(study, line, after):
    _, table, _ = study.apply("\n".join([HEADER, USUAL, USUAL, line, *[USUAL] * after, ""]))
    assert table.uncalibrated_risk.isna().tolist() == [False, False, True, *[False] * after]
    assert "more or fewer cells than the header" in table.risk_note[2]


def test_a_workbooks_whole_numbers_stay_whole(study, tmp_path):
    cohort()[20:25].assign(id=range(1, 6)).to_excel(tmp_path / "new.xlsx", index=False)
    invoke("apply", study.folder / "output", tmp_path / "new.xlsx", "--out", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", dtype=str).id.tolist() == list("12345")


def test_a_file_in_which_no_row_gets_a_risk_fails(study):
    status, table, said = study.apply(f"{HEADER}\nAB,60,M,200,1")
    assert (status, table.risk_note.str.count("never saw").tolist()) == (2, [2])
    assert "not one row got a risk" in said


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("out.parquet", pd.read_parquet),
        ("out.tsv", pd.read_table),
    ],
)
def test_the_file_has_the_format_that_its_name_says(study, name, read, tmp_path):
    _, expected, _ = study.apply(f"{HEADER}\n{USUAL}\nCD,720,male,200,yes")
    assert invoke("apply", study.folder / "output", study.folder / "new.csv", "--out", tmp_path / name)[0] == 0
    found = read(tmp_path / name)
    assert list(found) == list(expected)
    np.testing.assert_allclose(found.uncalibrated_risk, expected.uncalibrated_risk)


def test_a_format_that_cannot_be_written_is_refused(study, tmp_path):
    status, said = invoke("apply", study.folder / "output", study.folder / "data.csv", "--out", tmp_path / "out.sav")
    assert (status, "cannot be written" in said, list(tmp_path.iterdir())) == (2, True, [])


def test_the_default_is_the_arm_that_the_paper_is_about(tmp_path):
    models = [{"name": "Old", "kind": "regression", "predictors": ["age"]}, {"name": "New", "kind": "regression"}]
    keys = {"models": models, "predictions": None, "calibrators": ["platt"], "design": "holdout"}
    study = Study(tmp_path, cohort()[20:], report={"aim": "development", "model": "New"}, **keys)
    _, table, said = study.apply(f"{HEADER}\n{USUAL}")
    assert "New, uncalibrated," in said
    assert table.columns[-1] == "uncalibrated_risk"
    assert table.iloc[0, -1] == pytest.approx(study.risks("New", USUAL)[0][0])
    assert table.iloc[0, -1] == pytest.approx(study.analysis.final().predict_proba(table)[0, 1])


def test_a_margin_is_never_called_a_risk(tmp_path):
    keys = {
        "models": [{"kind": "svm_linear", "tune": {}, "probability": "margin"}],
        "predictions": None,
        "design": "holdout",
    }
    study = Study(tmp_path, cohort()[20:], calibrators=["platt"], report={"aim": "development"}, **keys)
    assert list(study.apply(f"{HEADER}\n{USUAL}")[1])[5:] == ["uncalibrated_score", "calibrated_risk"]
    assert list(study.apply(f"{HEADER}\n{USUAL}", "--calibrator", "none")[1])[5:] == ["uncalibrated_score"]


def test_fractions_are_not_taken_for_percentages(tmp_path):
    table = risks().assign(risk=lambda table: (100 * table.risk).round(1))
    study = Study(tmp_path, table, predictions=[{"name": "M", "column": "risk", "scale": "percent"}])
    status, written, said = study.apply("risk\n0.45\n0.30\n0.12")
    assert (status, written) == (2, None)
    assert "declared as percentages, but no value exceeds 1" in said
    _, written, _ = study.apply("risk\n45\n45%\n450", "--calibrator", "none")
    np.testing.assert_allclose(written.uncalibrated_risk, [0.45, 0.45, np.nan])
    final = study.analysis.final(calibrator="none")
    np.testing.assert_allclose(final.predict_proba(written[["risk"]])[:, 1], [0.45, 0.45, np.nan])
    with pytest.raises(TypeError, match="scale: percent"):
        final.predict_proba([0.45])


def test_a_limit_wider_than_the_studys_own_and_a_mistyped_answer_get_their_reasons(tmp_path):
    table = cohort().astype({"cholesterol": str}).assign(dialysis="No")
    table.loc[:19, "cholesterol"], table.loc[20:23, "dialysis"] = "<150", "Yes"
    keys = {"data": {"path": "data.csv", "detection_limit": "half"}, "include": "dialysis == 'No'", "predictions": None}
    keys |= {"models": ["regression"], "predictors": ["age", "cholesterol"], "calibrators": [], "design": "holdout"}
    rows = "age,cholesterol,dialysis\n60,<150,No\n60,<200,No\n60,200,Noo\n60,200,Yes\n"
    _, found, _ = Study(tmp_path, table, **keys).apply(rows)
    assert found.uncalibrated_risk.notna().tolist() == [True, False, False, False]
    for note, reason in zip(found.risk_note[1:], ["is a band", "never saw 'Noo'", "not eligible"], strict=True):
        assert reason in note


def test_an_imputed_risk_does_not_depend_on_the_other_rows():
    table = cohort().replace(999, np.nan)
    table.loc[10:40, "diabetes"] = None
    study = {"outcome": "y", "models": ["regression"], "calibrators": [], "design": "holdout"}
    study |= {"missing": {"method": "multiple", "imputations": 3}, "bootstrap": {"replicates": 20}}
    final, rows = calibreport.compute(study, table, jobs=1).final(), table.iloc[[0, 1, 12, 13, 30, 31, 60]]
    together = final.predict_proba(rows)[:, 1]
    assert np.isfinite(together).all()
    assert [final.predict_proba(rows.iloc[[at]])[0, 1] for at in range(len(rows))] == pytest.approx(together)


@pytest.mark.parametrize(
    "change",
    [{"exclude": ["sex"]}, {"include": "age >= 40"}, {"missing": "complete_case"}, {"prevalence": 0.1}],
    ids=str,
)
def test_a_study_that_has_changed_is_not_fitted_again_for_old_results(change, tmp_path):
    keys = {"models": ["naive_bayes"], "predictions": None, "calibrators": [], "design": "holdout"}
    keys["data"] = {"path": "data.csv", "missing": {"cholesterol": [999]}}
    study = Study(tmp_path, cohort(), **keys)
    new = ["apply", tmp_path / "output", tmp_path / "data.csv", "--study", study.file]
    assert invoke(*new)[0] == 0
    write_study(tmp_path, cohort(), **keys, **change)
    status, said = invoke(*new)
    assert (status, "not those of these results" in said) == (2, True)
