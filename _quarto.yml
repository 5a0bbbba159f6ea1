# Settings for `quarto render report.qmd`. Before each render, _calibreport.py runs the study and fills
# .calibreport/build with the generated parts, figures and styles. Afterwards it moves everything to output/ at once,
# so that a failure leaves the last report whole. (With `output-dir`, Quarto would also search all of .venv, twice.)
project:
  type: default
  render: [report.qmd]
  pre-render: _calibreport.py
  post-render: _calibreport.py

metadata-files: [.calibreport/build/metadata.yml]
number-sections: true
number-depth: 2
execute:
  daemon: false # A kept kernel would show the previous study in cells of your own.

crossref:
  title-delim: "."

format:
  html:
    embed-resources: true
    html-math-method: mathml
    format-links: false
    toc: true
    toc-depth: 2
    toc-location: left
    grid: {sidebar-width: 200px, body-width: 900px, margin-width: 20px}
  typst:
    citeproc: true
    papersize: a4
    margin: {x: 20mm, y: 22mm}
    fontsize: 10pt
  docx: default
