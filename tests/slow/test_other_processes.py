"""Studies that start further Pythons, each of which imports everything again."""

import pytest

import calibreport
from calibreport.execution import workers
from helpers import QUICK, command, features, pick, write_study


@pytest.mark.parametrize("place", ["parts", "../elsewhere"])
def test_the_cache_follows_the_modules_that_an_estimator_imports(place, tmp_path):
    (folder := tmp_path / "study").mkdir()
    (folder / place).mkdir()
    (folder / "mine.py").write_text(
        f"import sys\nsys.path.append({str((folder / place).resolve())!r})\nimport setting\n"
        "from sklearn.linear_model import LogisticRegression\n"
        "class Mine(LogisticRegression):\n    def fit(self, X, y):\n        return super().fit(X * setting.SCALE, y)\n"
    )
    study, found = write_study(folder, features(), predictions=None, models=["mine.Mine"], design="holdout"), []
    for scale in ("1", "0.01"):
        (folder / place / "setting.py").write_text(f"SCALE = {scale}\n")
        assert command("compute", study).returncode == 0
        found.append((folder / "output" / "estimates.csv").read_text())
    assert found[0] != found[1]


def test_a_module_beside_the_study_reaches_the_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0)
    (tmp_path / "my_own.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n")
    study = write_study(tmp_path, features(), predictions=None, models=["my_own.Mine"], design="holdout")
    assert pick(calibreport.compute(study, jobs=2).estimates, model="Mine").estimate.auc > 0.7


def test_workers_change_no_number_but_the_seed_does(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0)
    models = [{"kind": "random_forest", "params": {"n_estimators": 10}, "tune": {"max_depth": [2, 4]}}]
    study = {
        "outcome": "y",
        "models": models,
        "design": {"kind": "nested_cv", "folds": 3},
        "bootstrap": {"replicates": 600},
    }
    one, two = (calibreport.compute(study, features(), jobs=jobs) for jobs in (1, 2))
    assert one._results.to_json() == two._results.to_json()
    assert one.predictions.equals(two.predictions)
    assert not calibreport.compute(study | QUICK | {"seed": 1}, features(), jobs=1).predictions.equals(one.predictions)


@pytest.mark.parametrize("design", [{"kind": "nested_cv", "folds": 3}, {"kind": "holdout"}])
def test_fits_in_processes_give_the_numbers_of_one_core(design, monkeypatch):
    study = {
        "outcome": "y",
        "models": ["logistic"],
        "calibrators": ["temperature", "isotonic"],
        "design": design,
    } | QUICK
    alone = calibreport.compute(study, features(), jobs=1)._results.to_json()
    monkeypatch.setattr(workers, "PATIENCE", 0)
    assert calibreport.compute(study, features(), jobs=2)._results.to_json() == alone
