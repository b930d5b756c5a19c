// What stands in the text: figures, equations, code, tables, callouts and exercises.

#let blue = rgb("#00669f")
#let grey = rgb("#555b62")
#let rule = rgb("#c9cdd2")
#let wash = rgb("#f4f5f7")
#let fallbacks = ("Libertinus Serif", "New Computer Modern Math", "STIX Two Math", "Noto Emoji")
#let sans = text.with(font: ("Source Sans 3", ..fallbacks))
#let strong-sans = sans.with(weight: 600)

#let anchor(name) = [#metadata(none)#label(name)]
#let located(name) = query(label(name)).map(it => it.location()).at(0, default: none)
#let page-of(place) = counter(page).at(place).first()
#let refer(name, paged, words) = context {
  let place = located(name)
  if place == none { words } else { link(place, if paged [#words (page~#page-of(place))] else { words }) }
}
#let numbered(body) = strong-sans(body) + h(0.55em)
#let lead(body) = block(sticky: true, width: 100%, body + parbreak())
#let subtitle(body) = block(sticky: true, below: 0.7em, strong-sans(0.92em, body))
#let horizontalrule = line(length: 100%, stroke: 0.4pt + rule)

// The index lists each term of the glossary, and the pages where it is marked.
#let term-entry(name, term, words) = [#metadata((name: name, term: term))<term>#words]
#let term-mark(name, defines, words) = [#metadata((name: name, defines: defines))<use>#refer(name, false, words)]

// Scales down what is too wide, and stops the build before it becomes unreadable.
#let fit(source, body, needs, room) = if needs <= room { body } else {
  if room / needs < 0.5 { panic(source + ": this is over twice as wide as the page") }
  scale(room / needs * 100%, reflow: true, box(width: needs, body))
}

#let picture(path, alt, width, height, title) = layout(room => {
  let asked = if type(width) == ratio { width * room.width } else if width != auto { width.to-absolute() } else { measure(image(path, height: height)).width }
  if title != none { block(above: 0.8em, below: 0.4em, strong-sans(0.84em, grey, title)) }
  let wide = calc.min(room.width, asked)
  let tall = wide * (measure(image(path)).height / measure(image(path)).width)
  align(center, image(path, alt: alt, width: wide * (7in / calc.max(7in, tall))))
})

#let caption(body) = {
  set par(justify: false, leading: 0.55em)
  set text(hyphenate: false)
  align(left, sans(0.84em, body))
}

#let plate(words, body) = block(breakable: false, width: 100%, spacing: 1.5em, {
  block(below: 0.7em, width: 100%, layout(room => {
    let whole = box(width: room.width, body)
    let share = 7in / calc.max(7in, measure(whole).height) // what is taller shrinks to fit a page
    if share == 1 { body } else { align(center, scale(share * 100%, reflow: true, whole)) }
  }))
  if words != none { caption(words) }
})
#let moving-plate = plate

// A slot holds the figures that placing.py has assigned to it, and reports where each ends.
#let places = json("places.json")
#let slot-in(run, flow, plates, slot) = {
  let mark(..more) = place(context [#metadata(
    (run: run, flow: flow, slot: slot, page: here().page(), y: here().position().y.pt(), ..more.named()),
  )<mark>])
  mark()
  for (index, (home, body)) in plates.enumerate() {
    let name = flow + " " + str(index)
    if places.at(name, default: home) == slot { body + mark(figure: name) }
  }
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
#let monospaced(language, code, statements, prints: false, ..style) = {
  let lines = code.split("\n")
  let longest = calc.max(1, ..lines.map(line => line.clusters().len()))
  block(width: 100%, breakable: lines.len() > 8, sticky: prints and lines.len() < 14, ..style, layout(room => {
    let size = calc.max(6.6pt, calc.min(0.74 * text.size, room.width / longest / 0.605))
    set par(justify: false, leading: 0.6em)
    show raw: set text(size, font: ("DejaVu Sans Mono", ..fallbacks))
    show regex("\S{60,}"): word => word.text.clusters().join(sym.zws)
    show raw: it => {
      let start = 0
      for (index, count) in statements.enumerate() {
        let piece = it.lines.slice(start, count: count).map(line => sym.zws + line).join(linebreak())
        block(breakable: count > 20, sticky: index in (0, statements.len() - 2), spacing: 0.6em, piece)
        start += count
      }
    }
    raw(code, lang: language, block: true)
  }))
}
#let listing = monospaced.with(fill: wash, inset: (x: 7pt, y: 7pt), radius: 2pt)
#let printed(_, ..rest) = monospaced(none, ..rest, stroke: (left: 1pt + rule), inset: (left: 7pt, y: 2pt))

#let data(source, title, head, letters, body) = layout(room => {
  let whole = sans(0.84em, hyphenate: false, context {
    set par(justify: false, leading: 0.5em)
    set table(
      inset: (x: 4.5pt, y: 0.42em),
      stroke: (_, y) => (top: if y == 0 { 0.8pt } else { 0.25pt + rule }, bottom: 0.8pt),
    )
    set table.hline(stroke: 0.45pt)
    show table.cell: it => if it.y < head { set text(weight: 600); set align(bottom); it } else { it }
    let needs = calc.min(measure(body).width + 0.1pt, letters * 0.52 * text.size)
    if title != none { block(sticky: true, below: 0.7em, width: 100%, align(center, title)) }
    align(center, fit(source, body, needs, room.width))
  })
  block(width: 100%, breakable: measure(whole, width: room.width).height > 2.6in, whole)
})
#let data = (..arguments) => block(width: 100%, spacing: 1.4em, data(..arguments))

#let remark(body) = block(stroke: (left: 1pt + rule), inset: (left: 7pt, y: 2pt), sans(0.84em, body))
#let table-note(body) = block(above: 0.7em, below: 1.4em, width: 100%, align(center, sans(0.8em, grey, body)))

#let boxed(body, whole-up-to: 1.5in, ..style) = layout(room => {
  block(width: 100%, breakable: measure(body, width: room.width).height > whole-up-to, ..style, body)
})

#let callout(kind, title, body) = {
  let tints = (("", grey), ("admonition", blue), ("tip", rgb("#007050")), ("hint", rgb("#007050")))
  let tint = tints.to-dict().at(kind, default: rgb("#ad4a00"))
  let heading = if title != none { subtitle(text(tint, title)) }
  boxed(heading + body, stroke: (left: 1.5pt + tint), inset: (left: 10pt, y: 3pt))
}

#let aside(place, words) = h(1fr) + link(place, sans(0.8em, grey)[#words #page-of(place)])

#let exercise(name, title, body) = block(width: 100%, above: 1.3em, boxed(whole-up-to: 3.4in, {
  block(sticky: true, below: 0.65em, width: 100%, {
    strong-sans(0.92em, blue, title)
    anchor(name + " asked")
    context if located(name + " solved") != none { aside(label(name + " solved"))[Solution on page] }
  })
  body
}))

#let solution(name, title, body) = {
  block(sticky: true, above: 1.5em, below: 0.7em, width: 100%, {
    strong-sans(0.92em, blue, title)
    anchor(name + " solved")
    context aside(label(name + " asked"))[Question on page]
  })
  body
}

#let reference(body) = block(breakable: false, {
  set par(hanging-indent: 1.5em, justify: false)
  body + parbreak()
})
