// Pandoc's template for the PDFs of a submission.
#import "../build/style.typ": byline, results-table
#let horizontalrule = line(length: 100%)
#let table-caption(body) = block(sticky: true, above: 1.6em, below: 0.8em, { set par(leading: 0.6em); set text(size: 10pt); body })
#let legend(body) = block(below: 1.8em, { $if(spaced)$$else$set text(size: 9pt); $endif$body })
#let picture(body) = block(sticky: true, width: 100%, above: 1.6em, align(center, body))

#set document(title: [$title$])
#set page(paper: "a4", margin: (x: 20mm, y: 22mm), numbering: "1")
#set text(size: 10pt, lang: "$lang$"$if(region)$, region: "$region$"$endif$)
#show heading: set text(size: 11pt)
#show heading.where(level: 1): set text(size: 13pt)
#show math.equation.where(block: false): box
#show <refs>: set par(hanging-indent: 1.6em)
$if(spaced)$
#set text(size: 11pt)
#set par(leading: 1.45em, spacing: 2.2em)
#set par.line(numbering: number => text(size: 8pt, fill: gray.darken(30%), str(number)))
#show heading: set block(above: 2.2em, below: 1.6em)
#show <refs>: set block(spacing: 1.45em)
$endif$

#align(center, block(below: 2em, text(size: 15pt, weight: "bold")[$title$]))

$body$
