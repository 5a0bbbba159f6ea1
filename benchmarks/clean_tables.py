"""Simulated tables with nothing wrong in them, as unlike each other as clinical tables are."""

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import binom, norm, poisson, t

SIZES = [60, 120, 250, 500, 1000, 3000, 10_000]

COLUMNS = {
    "age": lambda z: np.clip(62 + 14 * z, 18, 102).round(),
    "sex": lambda z: np.where(z > 0, "male", "female"),
    "sbp": lambda z: (130 + 20 * z).round(),
    "heart_rate": lambda z: np.exp(4.35 + 0.2 * z).round(),
    "temperature": lambda z: (37 + 0.6 * z).round(1),
    "spo2": lambda z: np.minimum(100, 101 - np.exp(1.3 + 0.6 * z)).clip(50).round(),
    "bmi": lambda z: np.exp(3.25 + 0.17 * z).round(1),
    "creatinine": lambda z: np.exp(0.45 * z).round(2),
    "crp": lambda z: np.exp(2 + 1.3 * z).round(1).clip(0.1),
    "troponin": lambda z: np.exp(2.5 + 1.8 * z).round().clip(3, 10_000),
    "platelets": lambda z: 1000 * np.exp(5.4 + 0.3 * z).round(),
    "cost": lambda z: np.exp(9.5 + 0.9 * z).round(),
    "blood_loss": lambda z: 50 * np.ceil(np.exp(1.2 + 0.9 * z)),
    "base_excess": lambda z: (3 * t.ppf(norm.cdf(z), 4)).round(1),
    "pack_years": lambda z: np.where(z > 0.2, 20 * np.abs(z) ** 1.5, 0).round(),
    "years_smoked": lambda z: np.clip(20 + 12 * z, 0, None).round(),
    "time_to_treatment": lambda z: np.exp(1 + 0.6 * z).round(1),
    "admissions": lambda z: poisson.ppf(norm.cdf(z), 1.2),
    "nodes": lambda z: np.floor(np.exp(0.6 + 1.1 * z)),
    "gcs": lambda z: 15 - binom.ppf(norm.cdf(z), 12, 0.12),
    "diabetes": lambda z: (z > 0.8).astype(int),
    "hypertension": lambda z: (z > 0.1).astype(int),
    "smoker": lambda z: np.where(z > 0.6, "yes", "no"),
    "copd": lambda z: (z > 1.3).astype(int),
    "stage": lambda z: np.array(["I", "II", "III", "IV"])[np.searchsorted([-0.6, 0.2, 1], z)],
    "asa": lambda z: 1 + np.searchsorted([-1, 0.3, 1.4], z),
}
"""Each column, from a standard normal one."""
_YES_NO = ["sex", "diabetes", "hypertension", "smoker", "copd"]


def _predictors(generator, n, shift):
    """Correlated columns and their log odds. `shift` makes some rows sicker, as another hospital's are."""
    only_yes_no = generator.random() < 0.1
    names = _YES_NO if only_yes_no else generator.choice(list(COLUMNS), generator.integers(3, 16), replace=False)
    loadings = generator.uniform(0, 0.7, len(names))
    common = generator.normal(size=(n, 1)) + shift[:, None]
    latent = common * loadings + generator.normal(size=(n, len(names))) * np.sqrt(1 - loadings**2)
    logit = latent @ generator.normal(0.2, 0.4, len(names))
    table = pd.DataFrame({str(name): COLUMNS[name](latent[:, at]) for at, name in enumerate(names)})
    return table, generator.uniform(0.6, 1.3) * (logit - logit.mean()) / logit.std()


def _with_gaps(generator, table):
    """Some columns lack values, by chance or more often in rows whose first column is high."""
    order = table.iloc[:, 0].rank(pct=True).to_numpy()
    for name in table.columns[1:]:
        if generator.random() < 0.25:
            share = generator.uniform(0.01, 0.2) * (0.5 + order if generator.random() < 0.5 else 1)
            table[name] = table[name].mask(generator.random(len(table)) < share)


def _outcome(generator, table, logit):
    """Adds an outcome, with a few gaps, and returns its keys and the true risk."""
    n = len(table)
    risk = expit(logit + generator.uniform(-2 if n > 200 else -0.8, 0))
    if generator.random() < 0.7:
        table["died"] = pd.Series(generator.random(n) < risk, dtype=float).mask(generator.random(n) < 0.02)
        return {"outcome": "died"}, risk
    event, lost = generator.exponential(36 / -np.log1p(-risk)), generator.uniform(12, 120, n)
    table["status"] = (event <= lost).astype(int)
    table["months"] = pd.Series(np.ceil(np.minimum(event, lost))).mask(generator.random(n) < 0.01)
    return {"outcome": {"column": "status", "time": "months"}, "horizons": [36]}, risk


def clean_table(seed):
    """A table and the keys of a study of it."""
    generator = np.random.default_rng(seed)
    n = int(generator.choice(SIZES))
    kind = generator.choice(["internal", "internal", "supplied", "external", "centres"] if n > 200 else ["internal"])
    site = generator.integers(4 if kind == "centres" else 2, size=n)
    table, logit = _predictors(generator, n, generator.normal(0, 0.4, 4)[site])
    _with_gaps(generator, table)
    keys, risk = _outcome(generator, table, logit)
    keys |= {"models": ["cox" if "horizons" in keys else "regression"], "calibrators": []}
    if kind == "supplied":
        table["risk_3y"] = risk.round(generator.choice([2, 4])).clip(0.01, 0.99)
        if generator.random() < 0.5:  # A score of two or three of the columns, which many rows share.
            table = table.drop(columns=[name for name in list(table)[3:] if name in COLUMNS])
            few = table.iloc[:, : generator.integers(2, 4)].astype(str)
            table["risk_3y"] = pd.Series(risk).groupby([*map(few.get, few)], dropna=False).transform("mean").round(4)
        keys |= {"models": [], "predictions": ["risk_3y"]}
    elif kind != "internal":
        table["site"] = np.array(list("ABCD"))[site]
        design = {"kind": "by_group"} if kind == "centres" else {"kind": "external", "test": ["B"]}
        keys["design"] = design | {"column": "site"}
    if "age" in table and generator.random() < 0.5:
        keys["include"] = [{"where": f"age >= {generator.choice([18, 40])}"}]
    if n > 200 and generator.random() < 0.2:
        keys["missing"] = "complete_case"
    return table, keys
