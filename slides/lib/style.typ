// Colours, and the look of text. The colours are those of slides/figures/style.gnuplot.
#let blue = rgb("#0072b2")
#let orange = rgb("#e69f00")
#let green = rgb("#009e73")
#let red = rgb("#d55e00")
#let pale-blue = rgb("#b9dcf2")
#let pale-orange = rgb("#fbe3b0")
#let pale-green = rgb("#b5e6d7")
#let pale-red = rgb("#f6c6a8")
#let mid-blue = rgb("#4da3d6")
#let navy = rgb("#0b3954")
#let grey = rgb("#666666")
#let faint = rgb("#e4e4e4")
#let paper = rgb("#f4f6f8")

#let pale(i) = (pale-blue, pale-orange, pale-green, pale-red).at(calc.rem(i, 4))

// Stops the build if `body` is wider than its place. Typst would wrap it, or let it stick out.
#let unbroken(what, body) = layout(place => {
  let excess = measure(body).width - place.width
  assert(excess < 0.5pt, message: what + " is too wide, by " + repr(excess))
  body
})

// Both fonts are built into Typst, so a slide that fits on one machine fits on all.
#let styled(body) = {
  set text(font: "Libertinus Serif", size: 23pt, fill: luma(20), lang: "en", region: "gb")
  set par(leading: 0.5em, spacing: 1em)
  set list(marker: text(blue)[•], spacing: 0.9em)
  set enum(numbering: n => text(blue, weight: "bold")[#n.], spacing: 1.1em)
  set table(inset: (x: 12pt, y: 10pt), stroke: (_, y) => (
    bottom: if y == 0 { 1pt + navy } else { 0.5pt + faint },
  ))
  show table: set text(size: 21pt)
  show table.cell.where(y: 0): set text(navy, weight: "bold")
  show regex("[0-9]'s"): it => it.text.replace("'", "’") // or "H100's" gets a prime
  show strong: set text(navy)
  show raw: set text(font: "DejaVu Sans Mono")
  show raw.where(block: true): code => block(fill: paper, inset: 12pt, radius: 4pt, width: 100%, {
    set text(size: 16pt)
    set par(leading: 0.62em)
    unbroken("the code that starts " + repr(code.text.split("\n").first()), code)
  })
  body
}
