"""Names as people type them, and the sections that would identify the authors. Every name here is made up."""

import re
import unicodedata

import pytest

from calibreport.core.bundle import BUNDLE
from calibreport.report.submission.blinding import masked_table, telling_names
from calibreport.report.submission.document import Masker
from calibreport.report.submission.sections import is_identifying, mark_sections
from calibreport.report.tables.table import Table
from calibreport.results import Manuscript


def names_of(name="Jane Doe", funding="", **author):
    return telling_names(Manuscript(authors=[{"name": name, **author}], about={"funding": funding}), "[masked]")


def unmasked(names, spellings):
    """Those of the `spellings`, which bars part, that are not masked whole. A full stop may be left."""
    results = {text: names.masked(f"by {text} here") for text in spellings.split("|")}
    return {text: result for text, result in results.items() if result.replace("].", "]") != "by [masked] here"}


PEOPLE = {
    "Dr Mary O'Neill, MD, PhD": "Mary O'Neill|Mary O’Neill|Mary ONeill|Mary O Neill|Dr O’Neill|M. O'Neill|O'Neill M",
    "Sean O'Brien": "S.O'B.|SO’B",
    "Jane Doe MD": "Jane Doe|JANE DOE|jane doe|Jane\u00a0Doe|Jane \n Doe|Jane Q. Doe|Jane Quinn Doe|jane.doe|janedoe",
    "Jane Doe, M.D., Ph.D.": "Doe, Jane|J. Doe|J Doe|J.Doe|J.Q. Doe|JQ Doe|Doe, J.|Doe JQ|Dr Doe|Dr. Doe|Professor Doe",
    "Prof. Dr. med. Jane Q. Doe Ph.D.": "Jane Doe|Jane Q Doe|J. Q. Doe|Ms Doe|DR DOE|Doe, Jane Q.|Jane Do\u00ade",
    "Doe, Jane": "J.D.|J. D.|Jane Doe|Doe, Jane|Dr Doe",
    "Jane Doe, Professor of Medicine": "Jane Doe|J. Doe",
    "J. Doe": "J. Doe|Jane Doe|Dr Doe",
    "Doe JQ": "Doe JQ|J. Doe|Dr Doe",
    "John Roe Jr.": "John Roe|Mr Roe",
    "Anne-Marie Roe–Poe": "Anne Marie Roe-Poe|Anne\u2011Marie Roe—Poe|A.-M. Roe-Poe|Dr Roe-Poe|Annemarie Roe",
    "René Müller": "Rene Muller|René Mueller|RENÉ MÜLLER|Müller, René|" + unicodedata.normalize("NFD", "Müller, René"),
    unicodedata.normalize("NFD", "José García López"): "José García López|Jose Garcia|Dr García|García López, José",
    "Søren Weiß": "Soren Weiss|Soeren Weiß|SØREN WEISS",
    "Jan van der Roe": "Jan van der Roe|Dr van der Roe|van der Roe, Jan|J. van der Roe|JvdR",
    "Wang Xiao-ming (王小明)": "Xiaoming Wang|Wang Xiaoming|Dr Wang|X. Wang|王小明|王 小明|王教授|王医生",
    "王小明 教授": "王小明|王博士",
    "Jun MA": "Jun Ma|Dr Ma",
    "Иван Петров": "Иван Петров|ИВАН ПЕТРОВ|И. Петров",
}


@pytest.mark.parametrize("entry", PEOPLE)
def test_a_person_is_masked_however_they_are_typed(entry):
    assert unmasked(names_of(entry), PEOPLE[entry]) == {}


PLACES = {
    "St Mary's Hospital": "St Mary’s Hospital|St. Mary's Hospital|Saint Marys Hospital|ST-MARYS-HOSPITAL",
    "Guy's & Saint Thomas' Hospital": "Guy’s and St Thomas’ Hospital|Guys & St. Thomas's Hospital",
    "St Anne's Hospital": "St Anne's|Saint Anne’s|St Annes",
    "Guy's and St Thomas' NHS Foundation Trust": "Guy's and St Thomas|Guy’s|St Thomas",
    "Addenbrooke's Hospital": "Addenbrooke's|Addenbrookes",
    "Exampleton Royal Infirmary": "Royal Infirmary|Exampleton Royal",
    "Charité, Berlin, Germany": "Charité|Charite|berlin|Charité, Berlin, Germany",
    "Clinical Trials Unit, Leeds LS2 9JT, UK": "Clinical Trials Unit|clinical trials unit|Leeds",
    "Dept. of Cardiology, The Example Medical Center, Boston MA 02115": (
        "Department of Cardiology|Example Medical Centre|Boston"
    ),
    "Example University School of Medicine (EUSM)": "Example University|EUSM",
    "University of Exampleton": "Exampleton University|University of\u00a0Exampleton",
    "Hôpital Pitié-Salpêtrière, 75013 Paris": "Hopital Pitie Salpetriere|Hôpital Pitié–Salpêtrière|Paris",
    "复旦大学附属中山医院心内科\uff0c上海市 200032\uff0c中国": (
        "复旦大学附属中山医院心内科|复旦大学附属中山医院|复旦大学|中山医院|上海"
    ),
}


@pytest.mark.parametrize("affiliation", PLACES)
def test_every_identifying_piece_of_an_affiliation_is_masked(affiliation):
    assert unmasked(names_of(affiliation=affiliation), PLACES[affiliation]) == {}


def test_addresses_and_funders_are_masked():
    funding = "Paid by the Fundação Exemplo, the NIHR and St. Anne’s Trust. 本研究由国家自然科学基金资助。"
    names = names_of(email="jd@example.org", orcid="0000-0002-1825-0097", funding=funding)
    spellings = "JD@Example.org|example.org|0000–0002–1825–0097|Fundacao Exemplo|NIHR|St Anne's Trust|国家自然科学基金"
    assert unmasked(names, spellings) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jane Doe’s, Dr Doe's and Doe’s notes", "[masked]’s, [masked]'s and [masked]’s notes"),
        ("Jane Doe¹ and Jane Doeᵃ", "[masked]¹ and [masked]ᵃ"),
        ("数据由王小明和Jane Doe收集", "数据由[masked]和[masked]收集"),
        ("Jane Doerr does", "Jane Doerr does"),
    ],
)
def test_a_mask_ends_with_its_name(text, expected):
    assert names_of("Jane Doe (王小明)").masked(text) == expected


@pytest.mark.parametrize(
    ("author", "text"),
    [
        ({"affiliation": "Medicine, Cardiology, Epidemiology"}, "Medicine, Cardiology and Epidemiology; medicine"),
        ({"affiliation": "Internal Medicine, Public Health, Lyon, France"}, "Internal Medicine, Public Health, France"),
        ({"affiliation": "Intensive Care Unit, Leiden, The Netherlands"}, "Intensive Care Unit in the Netherlands"),
        ({"affiliation": "University Hospital, Portland, OR, U.S.A."}, "a university hospital in the USA (OR 2)"),
        ({"affiliation": "Ward 7, Reading, 12345, United Kingdom"}, "reading 12345 in ward 7 in the United Kingdom"),
        ({"affiliation": "WHO, Glasgow, New York"}, "who had a Glasgow Coma Scale or New York Heart Association class"),
        ({"affiliation": "心内科\uff0c流行病学\uff0c中国"}, "中国的心内科和流行病学"),
        ({"affiliation": "Level 3, Block A, Building 2"}, "at the level of a block, building on it"),
        ({"affiliation": "Heart Failure Unit, Guy's Hospital"}, "Heart Failure in guys"),
        ({"name": "Sam Dean"}, "the mean (SD)"),
        ({"name": "Alan Cox"}, "A Cox model, Cox regression and a Cox-Snell residual"),
        ({"name": "Ann Fisher, MD"}, "Fisher’s exact test; the MD"),
        ({"name": "Ma Ke"}, "We make it"),
        ({"name": "Amy Long"}, "a long stay, which is long, a fact; 5 ms long"),
        ({"name": "(*)", "affiliation": " , ' - "}, "Any text, (*) too."),
    ],
    ids=str,
)
def test_ordinary_words_are_left(author, text):
    assert names_of(**author).masked(text) == text


def test_no_method_in_the_generated_text_is_taken_for_its_namesake():
    text = " ".join(path.read_text(encoding="utf-8") for path in (BUNDLE / "templates").rglob("*.md.j2"))
    mentions = set(re.findall(r"\b([A-Z]\w+)(’s \w+)", " ".join(text.split())))
    assert ("Platt", "’s smoothed") in mentions
    assert [surname for surname, rest in mentions if names_of(f"Jo {surname}").spans(surname + rest)] == []


def test_a_test_set_is_no_test_that_is_called_after_its_town():
    assert names_of(affiliation="Lyon").masked("the Lyon test set") == "the [masked] test set"


def test_a_surname_or_a_place_alone_is_reported():
    names = names_of("Amy Long", affiliation="Cardiology, Exampleton General Hospital, France", funding="Paid by Acme.")
    assert names.doubtful_in("Long worked in Cardiology at Exampleton, France.") == ["Long", "Exampleton"]
    assert names.doubtful_in("Paid for by Acme: a long stay in Cardiology.") == ["Acme"]


def test_a_table_is_masked_in_every_cell():
    table = Table(["Reader", "Dr Doe"])
    table.add_heading("J. Doe")
    table.add("Doe, Jane", "3")
    masked = masked_table(table, names_of())
    assert masked.header == ["Reader", "[masked]"]
    assert [row.cells for row in masked.rows] == [["[masked]"], ["[masked]", "3"]]


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("RawBlock", ["openxml", "<w:t>Jo O&apos;Roe &amp; I</w:t>"], ["openxml", "<w:t>[masked] &amp; I</w:t>"]),
        ("CodeBlock", [["jo-oroe", [], []], "# Jo O'Roe"], [["masked-1", [], []], "# [masked]"]),
        ("Math", [{"t": "InlineMath"}, r"\text{Jo O'Roe}"], [{"t": "InlineMath"}, r"\text{[masked]}"]),
    ],
)
def test_literal_text_is_masked(kind, before, after):
    element = {"t": kind, "c": before}
    Masker(names_of("Jo O'Roe")).mask([element])
    assert element == {"t": kind, "c": after}


def test_the_usual_headings_identify_in_many_languages():
    headings = """Acknowledgments|5 Acknowledgements and thanks|Funding|Role of the funding source|Funding from the NIH
        |Contributions|Authors’ contributions|Contribution of each author|Individual contributions|Contributors
        |CRediT authorship contribution statement|Conflicts|Conflict-of-interest statement|Author information
        |Declaration of competing interests|Financial support|Disclosures|致谢|六、致 谢|基金项目
        |作者贡献声明|利益冲突|资助
        |謝辞|감사의 글|Remerciements|Conflits d’intérêts|Danksagung|Förderung|Agradecimientos|Conflicto de intereses
        |Fuentes de financiación|Conflitos de interesse|Ringraziamenti|Благодарности|Teşekkür"""
    assert [title for title in headings.split("|") if not is_identifying(title, "", [])] == []


def test_ordinary_headings_do_not():
    headings = """Contribution of each predictor|Predictor contributions|Conflicting evidence|Conflict with earlier work
        |Funding as a predictor|Mortality by hospital funding|Contributions of this study|Decision support|Discussion
        |各预测因子的贡献|Contribution de chaque prédicteur"""
    titles = [title.strip() for title in headings.split("|")]
    assert [title for title in titles if is_identifying(title, title.lower().replace(" ", "-"), [])] == []


def test_an_identifier_or_a_class_decides_in_any_language():
    for identifier in ("sec-declarations", "acknowledgements", "sec-funding", "sec-author-contributions", "conflicts"):
        assert is_identifying("Kiitokset", identifier, [])
    assert is_identifying("Kiitokset", "kiitokset", ["identifying"])
    assert not is_identifying("Funding", "funding", ["anonymous"])


def test_a_bold_opening_sets_its_paragraph_aside():
    def paragraph(opening):
        return {"t": "Para", "c": [{"t": "Strong", "c": [{"t": "Str", "c": opening}]}, {"t": "Str", "c": "Text"}]}

    document = {"blocks": [paragraph("Acknowledgements."), paragraph("Results.")]}
    assert mark_sections(document).identifying == ["Acknowledgements"]
    aside = {"t": "Div", "c": [["", ["identifying"], []], [paragraph("Acknowledgements.")]]}
    assert document["blocks"] == [aside, paragraph("Results.")]
