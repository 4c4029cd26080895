// Drawing. Coordinates are plain numbers: points from the top left corner of a canvas.
#import "style.typ": *

#let canvas(width, height, size: 18pt, shapes) = align(center, unbroken("a canvas", block(
  width: width * 1pt,
  height: height * 1pt,
  {
    set align(top + left)
    set text(size: size)
    set par(leading: 0.4em)
    shapes
  },
)))

// Puts `body` with its top left corner at x, y, and stops the build if it leaves the canvas.
#let put(x, y, body) = place(layout(area => {
  let (width, height) = measure(body)
  let excess = calc.max(-x, -y, x + width - area.width, y + height - area.height)
  assert(excess < 1pt, message: "a shape leaves its canvas, by " + repr(excess) + ": " + repr(body))
  move(dx: x, dy: y, box(width: width, height: height, body))
}))

// Text whose middle is at height y. `side` says which of its sides is at x.
#let words(x, y, body, side: center) = context {
  let body = align(side, [#body])
  let (width, height) = measure(body)
  let share = if side == left { 0 } else if side == center { 0.5 } else { 1 }
  put(x * 1pt - share * width, y * 1pt - height / 2, body)
}

#let cell(x, y, width, height, fill, body, stroke: 0.6pt + grey) = {
  let (width, height) = (width * 1pt, height * 1pt)
  if body != none {
    context {
      let size = measure([#body])
      let fits = size.width <= width and size.height <= height
      assert(fits, message: "a label is larger than its cell: " + repr(body))
    }
  }
  let label = align(center + horizon, [#body])
  put(
    x * 1pt, y * 1pt,
    rect(width: width, height: height, fill: fill, stroke: stroke, inset: 0pt, label),
  )
}

#let outline-box(x, y, width, height, colour: navy) = {
  cell(x, y, width, height, none, none, stroke: 2pt + colour)
}

// A grid of cells. `fill` and `label` are values, or functions of the row and the column.
#let cells(x, y, rows, cols, width, height, fill: white, label: none) = {
  let of(value, row, col) = if type(value) == function { value(row, col) } else { value }
  for row in range(rows) {
    for col in range(cols) {
      cell(
        x + col * width, y + row * height, width, height, of(fill, row, col), of(label, row, col),
      )
    }
  }
}

// A line through points, each (x, y).
#let wire(..points, stroke: 1.2pt + grey) = {
  let (first, ..rest) = points.pos().map(((x, y)) => (x * 1pt, y * 1pt))
  place(curve(stroke: stroke, curve.move(first), ..rest.map(curve.line)))
}

#let dashed = (paint: grey, thickness: 1.2pt, dash: "dashed")

#let arrow(..points, colour: navy) = {
  let (..earlier, (x, y)) = points.pos()
  let (from-x, from-y) = earlier.last()
  let angle = calc.atan2(x - from-x, y - from-y)
  let back(length, turn) = (
    x - length * calc.cos(angle + turn), y - length * calc.sin(angle + turn),
  )
  let corners = ((x, y), back(10, 22deg), back(10, -22deg))
  wire(..earlier, back(8, 0deg), stroke: 1.5pt + colour)
  place(polygon(fill: colour, ..corners.map(((x, y)) => (x * 1pt, y * 1pt))))
}

#let dot(x, y, colour: red) = put((x - 6) * 1pt, (y - 6) * 1pt, circle(radius: 6pt, fill: colour))
