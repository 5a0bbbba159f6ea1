# The words around the manuscript: Quarto's, the HTML's controls, the declarations and a submission's files.
lang: en-GB

# These keys are Quarto's own: https://quarto.org/docs/authoring/language.html
quarto:
  crossref-fig-title: Figure
  crossref-tbl-title: Table
  crossref-sec-prefix: Section
  toc-title-document: Contents
# What stands before the number of a supplementary table or figure.
supplementary: {stbl: "Table\u00a0S", sfig: "Figure\u00a0S"}
# How a reference names a subsection of the supplement, which has no number.
in_supplement: “{title}” in the Supplement
further_references: Further references

controls:
  contents: Contents
  enlarge: "Enlarge figure: {description}"
  enlarged: Enlarged figure
  close: Close
  figure: Figure
  table: Table

declarations:
  ethics: Ethics
  funding: Funding
  conflicts: Competing interests
  registration: Registration
  data_sharing: Data sharing
  code: Code

submission:
  supplement_to: "Supplement to: "
  contents: Contents
  legends: Figure legends
  references: References
  mask: "[masked]"
  # A Lua pattern that captures a caption's first sentence, for the supplement's contents.
  first_sentence: "^(.-%.) %u"
