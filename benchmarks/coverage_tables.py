"""Writes the simulation's tables between the marks in docs/coverage.md."""

import re

from calibreport.measures.binary import BINARY

LABELS = {name: measure.info.label for name, measure in BINARY.items()}
LABELS |= {f"band_{centile}": f"Band at the {centile}th centile" for centile in (10, 50, 90)}
LABELS |= {"temperature": "Temperature", "intercept": "Calibrator's intercept", "slope": "Platt slope"}
LABELS |= {name: f"Beta calibration's {name}" for name in "abc"}
LABELS |= {"top_label_ece": "Top-label ECE", "classwise_ece": "Classwise ECE"}


def _span(coverage):
    low, high = round(100 * coverage.min()), round(100 * coverage.max())
    text = str(low) if low == high else f"{low}–{high}"
    return f"**{text}**" if low < 93 else text


def table(rows, column):
    """Measures down, `column` across, and in each place the range of coverage over the cells."""
    rows = rows[rows.studies >= 100].assign(column=column)
    columns = list(dict.fromkeys(rows.column))
    lines = [["Measure", *columns], ["---"] * (len(columns) + 1)]
    for name, label in LABELS.items():
        if len(own := rows[rows.measure == name]):
            cells = [own.coverage[own.column == title] for title in columns]
            lines.append([label, *(_span(cell) if len(cell) else "" for cell in cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_tables(results, page):
    size = results.n.map("{:,}".format) + ", " + results.rate.map("{:.0%}".format)
    independent, paired = results.design == "test set", results.quantity == "difference"
    folds = results.design.isin(["cross_fit", "nested_cv"]) & (results.refit == "auto")
    kind = results.design + ", " + results.quantity.replace("parameter", "estimate") + "s"
    primary = results[results.design.isin(["cross_fit", "nested_cv"]) & paired & (results.measure == "log_loss")]
    lines = ["| Design | Rows | Events | Risks | Calibrator | `refit` | Coverage | Median width |", "| --- " * 8 + "|"]
    lines += [
        f"| {r.design} | {r.n:,} | {r.rate:.0%} | {r.risks} | {r.arm} | {r.refit} | {r.coverage:.1%} | {r.width:.4f} |"
        for r in primary.itertuples()
    ]
    tables = {
        "estimates": table(results[independent & ~paired], size),
        "differences": table(results[independent & paired], size),
        "folds": table(results[folds], kind),
        "primary": "\n".join(lines),
        "others": table(results[~independent & ~results.design.isin(["cross_fit", "nested_cv"])], kind),
    }
    text = page.read_text(encoding="utf-8")
    for name, body in tables.items():
        text = re.sub(f"(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{body}\n\g<2>", text, flags=re.DOTALL)
    page.write_text(text, encoding="utf-8")
