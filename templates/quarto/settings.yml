# Quarto settings that name generated files. They cannot stand in _quarto.yml, which is read before those exist.
bibliography: [.calibreport/build/references.bib]
csl: .calibreport/build/numbered.csl
link-citations: true
filters:
  - {at: pre-ast, path: .calibreport/build/parts.lua}
  - {at: post-render, path: .calibreport/build/finish.lua}
format:
  html:
    css: .calibreport/build/report.css
    include-after-body: [.calibreport/build/words.html, .calibreport/build/scripts.html]
  typst:
    include-in-header: [{text: "#set text(hyphenate: false)"}] # For the title, which style.typ comes too late for.
    include-before-body: .calibreport/build/style.typ
    keep-typ: true # The hook checks its layout, and then removes it.
  docx:
    reference-doc: .calibreport/build/reference.docx
    syntax-highlighting: none # Its styles are not valid in Word's schema.
