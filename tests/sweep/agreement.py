"""Checks that results.json, the CSV files, the tables in Python, inline keys and the printed text hold one number."""

import re

import numpy as np
import pandas as pd

from calibreport.report.inline import quotable, spelled
from calibreport.results.contents import TABLES
from sweep.wording import texts_of

_NAMING = ["model", "calibrator", "partition", "subgroup", "class", "measure"]
_MASKED = r"^[<>][\d,]+$"
"""A count that `small_cells` has masked, which the tables leave empty."""
_NUMBER = r"−?\d[\d,]*(?:\.\d+)?%?"
_WITH_INTERVAL = re.compile(
    rf"(?<![\w.−×])({_NUMBER})(?: \(|, (?=95% CI))(?:95% CI )?({_NUMBER}) to ({_NUMBER})(?!\.?\d|×)"
)


def prints_as(values, text):
    """Whether each value lies within half a unit of the last digit of `text`.

    >>> prints_as(np.array([-0.124, -0.126]), "−0.12").tolist(), bool(prints_as(0.1234, "12.3%"))
    ([True, False], True)
    """
    mantissa, _, power = text.replace("−", "-").replace(",", "").removesuffix("%").partition("×10")
    unit = 0.01 if text.endswith("%") else 10.0 ** int(power.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")) or 0)
    return np.abs(values / unit - float(mantissa)) <= 0.5000001 * 10.0 ** -len(mantissa.partition(".")[2])


def _assert_same(first, second, columns, what):
    """Cells are numbers where they can be. An empty one has several spellings, and a parser may lose a last digit."""
    assert len(first) == len(second), f"{what}: {len(first)} rows against {len(second)}"
    for column in columns:
        cells = [table[column].astype(object).where(table[column].notna(), "").to_numpy() for table in (first, second)]
        differing = cells[0] != cells[1]
        numbers = [pd.to_numeric(own[differing], errors="coerce").astype(float) for own in cells]
        same = np.isclose(*numbers, rtol=1e-12, atol=0)
        assert same.all(), f"{what}, column {column}: {[own[differing][~same][0] for own in cells]}"


def files_and_python_agree(trial):
    for name in (name for name in TABLES if (trial.output / f"{name}.csv").exists()):
        table, in_python = trial.table(name), getattr(trial.analysis, name)
        assert list(table) == list(in_python), name
        _assert_same(table, in_python, list(table), f"{name}.csv and Analysis.{name}")
        records = sorted(trial.stored[name], key=lambda record: record["horizon"] or trial.horizons[-1] or 0)
        stored = pd.DataFrame(records).replace({"n": _MASKED, "events": _MASKED}, np.nan, regex=True)
        shared = [column for column in table if column in stored and column not in ("at", "to")]
        _assert_same(table, stored, shared, f"{name}.csv and results.json")
    assert set(trial.predictions) == set(trial.analysis.predictions)
    _assert_same(trial.predictions, trial.analysis.predictions, list(trial.predictions), "the predictions")


def _key(kind, row, leading):
    """As docs/report.md spells it."""
    against = kind == "difference" and row["reference_model"] != row["model"]
    words = [kind, row["model"], row["calibrator"], against and f"vs {row['reference_model']}"]
    words += [
        row["partition"] != leading and row["partition"],
        row["subgroup"],
        row["class"] and f"class {row['class']}",
    ]
    words += [pd.notna(row["horizon"]) and f"at {row['horizon']:g}", row["measure"]]
    return ".".join(spelled(word) for word in words if word)


def inline_keys_agree_with_the_files(trial):
    known = dict(quotable(trial.prose.view))
    for kind, name in (("result", "estimates"), ("difference", "differences")):
        for row in trial.table(name).to_dict("records"):
            key = _key(kind, row, trial.prose.view.index.partition)
            for field in ("estimate", "lower", "upper", "n", "events"):
                text = known.get(f"{key}.{field}")
                if pd.notna(row[field]):
                    assert text, f"there is no key {key}.{field}"
                    assert prints_as(row[field], text), f"{key}.{field} is {text}, but {row[field]} in {name}.csv"
                else:
                    is_a_number = re.search(r"\d", text or "") and not re.match(_MASKED, text)
                    assert not is_a_number, f"{key}.{field} is {text}, but empty in {name}.csv"


def _intervals(trial):
    """Every estimate with its limits that the result files hold. A difference may be printed either way round."""
    found = []
    for name in (
        name for name in TABLES if "lower" in TABLES[name].columns and (trial.output / f"{name}.csv").exists()
    ):
        table = trial.table(name).rename(columns={"value": "estimate"})
        found.append(table[["estimate", "lower", "upper"]].to_numpy(dtype=float))
        if name == "differences":
            found.append(-table[["estimate", "upper", "lower"]].to_numpy(dtype=float))
        if name.endswith("_ratios"):  # The files give them per unit.
            for predictor, step in trial.keys["report"].get("per", {}).items():
                ratios = table.loc[table["predictor"] == predictor, ["estimate", "lower", "upper"]]
                found.append(ratios.to_numpy(dtype=float) ** step)
    for curve in (curve for curve in trial.stored["curves"] if curve["kind"] == "bands"):
        found.append(np.array([curve["series"][name] for name in ("observed", "lower", "upper")], dtype=float).T)
    return np.concatenate(found)


def _is_in_percent(table, at):
    """Whether the title of its row, column or section makes a percentage of the cell at some place in a table's text.

    >>> [_is_in_percent("Measure|Risk, %|AUC\\nPPV, %|1|2\\nAll|3|4", at) for at in (29, 35, 37)]
    [True, True, False]
    >>> [_is_in_percent("Measure|Lyon\\nPPV, %|\\nMain|1\\nAUC|\\nMain|2", at) for at in (26, 38)]
    [True, False]
    """
    cells = table[:at].rpartition("\n")[2].split("|")
    titles = table.partition("\n")[0].split("|")
    section = re.findall(r"(?m)^([^|\n]+)\|+\n", table[:at])[-1:]
    return any(", %" in title for title in (*cells[:-1], titles[len(cells) - 1], *section))


def printed_intervals_are_in_the_files(trial):
    stored, texts = _intervals(trial), texts_of(trial.prose)
    for name, text in texts.items():
        # Table 1 gives medians with their quartiles in the same form.
        for printed in _WITH_INTERVAL.finditer("" if "characteristics" in name else text):
            is_in_points = text.endswith("in percentage points, was ", 0, printed.start())
            unit = "%" if is_in_points or (name.startswith("table") and _is_in_percent(text, printed.start())) else ""
            words = (word.removesuffix(unit) + unit for word in printed.groups())
            matches = [prints_as(values, word) for values, word in zip(stored.T, words, strict=True)]
            around = text[max(printed.start() - 80, 0) : printed.end()]
            assert np.all(matches, axis=0).any(), f"{name} prints what no result file holds: {around}"


def main_table_gives_a_measure_of_the_main_model(trial):
    measure = "log_loss" if (trial.choice["outcome"], trial.choice["measures"]) == ("classes", "usual") else "auc"
    view, estimates = trial.prose.view.main, trial.table("estimates").fillna({"horizon": 0})
    cells = re.findall(_NUMBER, trial.prose.tables["performance"].frame().to_csv(index=False, sep="|"))
    for subgroup in [one.index.within for one in view.sets] or [""]:
        wanted = [*view.question.primary, view.index.partition, subgroup, "", measure, view.index.horizon or 0]
        (value,) = estimates[(estimates[[*_NAMING, "horizon"]] == wanted).all(axis=1)].estimate
        assert any(prints_as(value, cell) for cell in cells if "." in cell), f"the main table lacks {measure} {value}"
