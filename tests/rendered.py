"""Reads rendered reports."""

import html
import re
import shutil
import subprocess
import sysconfig

import docx
from pypdf import PdfReader


def html_text(path):
    page = re.sub(r"<(script|style)\b.*?</\1>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]+>", "", re.sub(r"</(td|th|p|h\d)>", " ", page)))


def docx_text(path):
    document = docx.Document(path)
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    return "\n".join([*(paragraph.text for paragraph in document.paragraphs), *cells])


def pdf_pages(path):
    return [page.extract_text().replace("\xad\n", "") for page in PdfReader(path).pages]


def texts(folder):
    """The words of the three reports, with white space made plain."""
    found = {
        "html": html_text(folder / "report.html"),
        "pdf": "\n".join(pdf_pages(folder / "report.pdf")),
        "docx": docx_text(folder / "report.docx"),
    }
    return {name: " ".join(text.split()) for name, text in found.items()}


def flaws(text):
    """What no finished report holds. "None" is also a word of the prose, and a category in Table 1."""
    markup = r"\?@\S*|@s?(?:tbl|fig|sec)-\S*|\[@\w+|:::|\{[{%]|…"
    return re.findall(markup + r"|\b(?:nan|NaN|None(?! was| excluded| \d)|inf|Undefined)\b|−0\.0+\b", text)


def word_faults(path):
    """What would make Word repair or refuse a file."""
    program = shutil.which("openxml-audit", path=sysconfig.get_path("scripts"))
    said = subprocess.run([program, path], capture_output=True, encoding="utf-8", check=False).stdout
    return "" if said.strip().endswith("Errors: 0") else said or "no answer"
