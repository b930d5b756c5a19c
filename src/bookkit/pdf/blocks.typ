// What stands in the text: figures, equations, code, tables, callouts and exercises.

#let blue = rgb("#00669f")
#let grey = rgb("#555b62")
#let rule = rgb("#c9cdd2")
#let wash = rgb("#f4f5f7")
#let sans = text.with(font: ("Source Sans 3", "Libertinus Serif", "New Computer Modern Math"))
#let strong-sans = sans.with(weight: 600)

#let anchor(name) = [#metadata(none)#label(name)]
#let page-of(place) = counter(page).at(place).first()
#let numbered(body) = strong-sans(body) + h(0.55em)
#let lead(body) = block(sticky: true, width: 100%, par(body))

// Scales down what is too wide, and stops the build before it becomes unreadable.
#let fit(source, body, needs, room) = if needs <= room { body } else {
  assert(room / needs > 0.5, message: source + ": something is over twice as wide as the page")
  scale(room / needs * 100%, reflow: true, box(width: needs, body))
}

// The figures are drawn 6.4 inches wide. All shrink alike, so that their type matches.
#let picture(path, alt) = layout(room => {
  let natural = measure(image(path)).width
  let width = calc.min(room.width, natural * calc.min(1, room.width / 6.4in))
  align(center, image(path, alt: alt, width: width))
})

#let caption(body) = {
  set par(justify: false, leading: 0.55em)
  set text(hyphenate: false)
  align(left, sans(0.84em, body))
}

#let plate(placement, words, body) = {
  let whole = block(breakable: false, width: 100%, spacing: 1.4em, {
    block(below: 0.7em, width: 100%, body)
    if words != none { caption(words) }
  })
  if placement == none { whole } else { place(placement, float: true, clearance: 1.7em, whole) }
}

#let equation(source, number, anchors, maths) = block(width: 100%, breakable: false, layout(room => {
  let side = if number == none { 0pt } else { measure(number).width + 8pt }
  let needs = measure(maths).width
  let margin = if needs + 2 * side <= room.width { side } else { 0pt }
  grid(
    columns: (margin, 1fr, side),
    align: (left, center + horizon, right + horizon),
    anchors, fit(source, maths, needs, room.width - side), number,
  )
}))

// Long lines make the type smaller, down to a limit, and then wrap.
#let monospaced(language, code, ..style) = {
  let lines = code.split("\n")
  let longest = calc.max(1, ..lines.map(line => line.clusters().len()))
  block(width: 100%, breakable: lines.len() > 16, ..style, layout(room => {
    let size = calc.max(6.6pt, calc.min(0.74 * text.size, room.width / longest / 0.605))
    set par(justify: false, leading: 0.6em)
    show raw: set text(size)
    show regex("\S{60,}"): word => word.text.clusters().join(sym.zws)
    raw(code, lang: language, block: true)
  }))
}
#let listing = monospaced.with(fill: wash, inset: (x: 7pt, y: 7pt), radius: 2pt)
#let printed = monospaced.with(none, stroke: (left: 1pt + rule), inset: (left: 7pt, y: 2pt))

// Columns share the room as in a browser: each gets what cannot wrap, then a share of the rest.
#let data(source, title, anchors, columns, head, cells) = block(
  width: 100%,
  spacing: 1.3em,
  breakable: cells.len() > 10 * columns,
  sans(0.84em, hyphenate: false, layout(room => {
    set par(justify: false, leading: 0.5em)
    let pad = 4.5pt
    let styled(index, body) = if index < head * columns { text(weight: 600, body) } else { body }
    let widest(parts) = range(columns).map(x => 2 * pad + 0.5pt + calc.max(0pt,
      ..range(x, cells.len(), step: columns)
        .map(i => parts(cells.at(i)).map(part => measure(styled(i, part)).width))
        .flatten(),
    ))
    let most = widest(cell => (cell.body,))
    let least = widest(cell => cell.atoms).zip(most).map(pair => calc.min(..pair))
    let spare = calc.max(0pt, calc.min(room.width, most.sum()) - least.sum())
    // The square root spares short columns from wrapping for the sake of a long one.
    let wants = most.zip(least).map(((a, b)) => a - b)
    let widths = least
    for x in range(columns).sorted(key: x => wants.at(x)) {
      let weights = wants.map(want => calc.sqrt(want.pt()))
      let share = calc.min(wants.at(x), spare * weights.at(x) / calc.max(1e-9, weights.sum()))
      widths.at(x) += share
      wants.at(x) = 0pt
      spare -= share
    }
    let set-cells = cells.enumerate().map(((i, cell)) => table.cell(
      align: cell.align + if i < head * columns { bottom } else { top },
      styled(i, cell.body),
    ))
    block(sticky: true, below: if title == none { 0pt } else { 0.7em }, anchors + title)
    align(center, fit(
      source,
      table(
        columns: widths,
        inset: (x: pad, y: 0.42em),
        stroke: (_, y) => (top: if y == 0 { 0.8pt } else if y == head { 0.45pt } else if y > head { 0.25pt + rule }),
        table.header(..set-cells.slice(0, head * columns)),
        ..set-cells.slice(head * columns),
        table.hline(stroke: 0.8pt),
      ),
      widths.sum() - 0.01pt,
      room.width,
    ))
  })),
)

#let callout(kind, title, body) = layout(room => {
  let tint = (tip: rgb("#007050"), warning: rgb("#ad4a00")).at(kind, default: blue)
  let short = measure(body, width: room.width).height < 1.3in
  block(width: 100%, breakable: not short, stroke: (left: 1.5pt + tint), inset: (left: 10pt, y: 3pt), {
    block(sticky: true, below: 0.7em, strong-sans(0.92em, tint, title))
    body
  })
})

#let aside(place, words) = h(1fr) + link(place, sans(0.8em, grey)[#words #page-of(place)])

// Short exercises cling together, so that the last is not left alone on a page.
#let exercise(name, title, clings, body) = block(width: 100%, above: 1.3em, breakable: false, sticky: clings, {
  block(sticky: true, below: 0.65em, width: 100%, {
    strong-sans(0.92em, blue, title)
    anchor(name + " asked")
    context if query(label(name + " solved")) != () { aside(label(name + " solved"))[Solution on page] }
  })
  body
})

#let solution(name, title, body) = {
  block(sticky: true, above: 1.5em, below: 0.7em, width: 100%, {
    strong-sans(0.92em, blue, title)
    anchor(name + " solved")
    context aside(label(name + " asked"))[Question on page]
  })
  body
}

#let term(body) = block(sticky: true, below: 0.55em, strong(body))
#let meaning(body) = block(above: 0.55em, inset: (left: 1.2em), body)
#let reference(body) = block(breakable: false, {
  set par(hanging-indent: 1.5em, justify: false)
  body + parbreak()
})
