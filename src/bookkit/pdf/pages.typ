// The pages: title, contents, parts, headings and running heads.

#import "blocks.typ": *

// Every part, chapter and section leaves an entry, for the contents and the running heads.
#let entry(depth, number, title) = [#metadata((depth: depth, number: number, title: title))<entry>]
#let entries(depth) = query(<entry>).filter(it => it.value.depth == depth)
#let parts = counter("parts")

// A bookmark, nested under the current part if there is one.
#let marked(depth, number, title) = context heading(
  level: calc.max(1, depth + calc.min(1, parts.get().first())),
  numbering: if number != "" { (..) => number },
  bookmarked: depth < 3,
  title,
)

#let compact = state("compact", false)

#let title-at(depth, number, anchors, title) = context {
  set par(justify: false, leading: 0.45em)
  set text(hyphenate: false)
  let tight = compact.get()
  let marks = place(anchors + entry(depth, number, title))
  if depth == 1 {
    block(width: 100%, inset: (top: if tight { 0pt } else { 0.45in }), below: if tight { 1em } else { 2.4em }, {
      marks
      if number != "" { block(below: if tight { 0.7em } else { 1.1em }, strong-sans(10pt, blue, tracking: 1pt)[#if number.contains(regex("\d")) [CHAPTER] else [APPENDIX] #number]) }
      strong-sans(if tight { 18pt } else { 25pt }, marked(1, number, title))
    })
  } else {
    let above = if tight { 1.2em } else if depth == 2 { 1.9em } else { 1.5em }
    block(sticky: true, width: 100%, above: above, below: 0.85em, strong-sans(if depth == 2 { 1.22em } else { 1em }, {
      marks
      let columns = if number == "" { () } else { (text(blue, number),) }
      grid(columns: columns.len() + 1, gutter: 0.6em, ..columns, marked(depth, number, title))
    }))
  }
}

#let solutions-to(name) = context {
  let chapter = query(selector(<entry>).after(label(name))).first().value
  title-at(2, "", [], if chapter.number != "" [Chapter #chapter.number: ] + chapter.title)
}

#let listed(it) = link(it.location(), grid(
  columns: (if it.value.depth == 2 { 3em } else { 2.2em }, 1fr, 2em),
  align: (left, left, right + bottom),
  it.value.number,
  it.value.title + if it.value.depth == 2 { box(width: 1fr, inset: (left: 0.4em), text(rule, repeat(gap: 0.4em)[.])) },
  str(page-of(it.location())),
))

#let part(title) = page(header: none, footer: none, {
  parts.step()
  v(2in)
  context {
    let number = parts.display("I")
    entry(0, number, title)
    block(below: 1.3em, strong-sans(12pt, blue, tracking: 1.2pt)[PART #number])
    block(below: 1.6em, strong-sans(34pt, heading(level: 1, numbering: (..) => number, title)))
  }
  line(length: 100%, stroke: 0.6pt + blue)
  context for it in query(selector(<entry>).after(here())) {
    if it.value.depth == 0 { break }
    if it.value.depth == 1 { block(above: 1.1em, sans(12pt, listed(it))) }
  }
})

// A chapter that must fit on one page, in the largest type that lets it.
#let one-page(source, body) = page(margin: (x: 0.6in, top: 0.55in, bottom: 0.7in), {
  compact.update(true)
  layout(room => {
    let sized(size) = { set text(size); set par(spacing: 0.8em); body }
    let size = range(20, 14, step: -1).map(n => n * 0.5pt)
      .find(size => measure(sized(size), width: room.width).height <= room.height)
    if size == none { panic(source + " is too long for one_page in _config.yml") }
    sized(size)
  })
  compact.update(false)
})

#let opens-chapter() = entries(1).any(it => it.location().page() == here().page())

#let running-head = context if not opens-chapter() {
  let so-far = query(<entry>).filter(it => it.location().page() <= here().page())
  let recto = calc.odd(page-of(here()))
  let current = so-far.rev().find(it => it.value.depth in if recto { (1, 2) } else { (1,) })
  if current != none {
    let words = [#current.value.number#h(if current.value.number != "" { 0.7em } else { 0em })#current.value.title]
    let folio = strong-sans(counter(page).display())
    sans(8.5pt, grey, if recto { h(1fr) + words + h(1.6em) + folio } else { folio + h(1.6em) + words })
  }
}

// Training and validation error against a model's flexibility, as an emblem for the title page.
#let emblem = box(width: 100%, height: 2.5in, {
  let pen(paint, dash) = (paint: rgb(paint), thickness: 2.2pt, cap: "round", dash: dash)
  let draw(stroke, start, ..points) = place(curve(stroke: stroke, curve.move(start), curve.cubic(..points)))
  draw(pen("#9aa0a6", (0pt, 6pt)), (0%, 72%), (30%, 72%), (60%, 72%), (100%, 72%))
  draw(pen("#0072b2", (9pt, 7pt)), (0%, 14%), (18%, 80%), (45%, 92%), (100%, 98%))
  draw(pen("#d55e00", none), (0%, 0%), (22%, 80%), (62%, 80%), (100%, 6%))
})

#let colophon(facts) = page({
  set text(8.5pt)
  set par(justify: false)
  v(1fr)
  [#strong(facts.title) \ #facts.author]
  parbreak()
  [Version #facts.version, set on #facts.date. The figures and measured numbers are those of
    `SEED = `#raw(str(facts.seed)).]
  for paragraph in facts.licence.split("\n\n") { par(paragraph.replace("\n", " ")) }
  [Set with Typst in Libertinus Serif, Source Sans 3, New Computer Modern Math and DejaVu Sans Mono.]
})

#let index = context if query(<term>) != () {
  pagebreak(weak: true)
  title-at(1, "", [])[Index]
  [A bold page introduces the term, and the last, in italics, defines it in the glossary.]
  set par(justify: false, hanging-indent: 1em, spacing: 0.6em, leading: 0.5em)
  let folio(it) = link(it.location(), str(page-of(it.location())))
  block(above: 1.5em, columns(2, text(10pt, for term in query(<term>).sorted(key: it => lower(it.value.term)) {
    let uses = query(<use>).filter(it => it.value.name == term.value.name)
    let pages = uses.sorted(key: it => (it.location().page(), not it.value.defines)).dedup(key: it => it.location().page())
    par((term.value.term, ..pages.map(it => if it.value.defines { strong(folio(it)) } else { folio(it) }), emph(folio(term))).join(", "))
  })))
}

#let book(facts) = {
  let (title, subtitle, author, ..) = facts
  set document(title: title, author: author)
  set page(width: 7.5in, height: 10in, margin: (x: 0.92in, top: 0.95in, bottom: 0.85in))
  set text(font: fallbacks, size: 11pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.62em, spacing: 0.95em)
  set list(indent: 0.4em, spacing: 0.75em)
  set enum(indent: 0.2em, spacing: 0.75em)
  set smartquote(enabled: false)
  set super(typographic: false)
  show raw.where(block: false): set text(0.98em)
  show math.equation: set text(0.97em)
  show terms.item: it => block(sticky: true, below: 0.55em, strong(it.term)) + block(above: 0.55em, inset: (left: 1.2em), it.description)
  show heading: it => it.body
  show heading: set text(1em, weight: 600)

  page({
    set par(justify: false, leading: 0.4em)
    v(1.1in)
    block(width: 85%, below: 1.8em, strong-sans(38pt, hyphenate: false, title))
    text(16pt, grey, emph(subtitle))
    v(1fr)
    emblem
    v(1fr)
    sans(12pt, author)
  })
  colophon(facts)

  set page(numbering: "i", footer: context align(center, sans(8.5pt, grey, counter(page).display())))
  block(inset: (top: 0.45in), below: 2em, strong-sans(25pt, heading[Contents]))
  context for it in query(<entry>) {
    set par(justify: false)
    let (depth, number, title) = it.value
    if depth == 0 {
      block(sticky: true, above: 2em, link(it.location(), strong-sans(9.5pt, blue, tracking: 0.8pt, upper[Part #number #h(0.6em) #title])))
    } else if depth == 1 {
      block(sticky: number != "", above: 1.1em, below: 0.6em, strong-sans(10.5pt, listed(it)))
    } else if depth == 2 and number != "" {
      block(spacing: 0.55em, inset: (left: 2.2em), text(10pt, listed(it)))
    }
  }

  set page(
    numbering: "1",
    header: running-head,
    footer: context if opens-chapter() { align(center, sans(8.5pt, grey, counter(page).display())) },
  )
  counter(page).update(1)
  show link: it => if type(it.dest) == location { it } else { text(blue, it) }

  let pages = facts.pages.map(entry => {
    import entry.file: body, solutions
    (..entry, body: body, solutions: solutions)
  })
  let set-page(entry) = {
    if not entry.nested { pagebreak(weak: true) }
    if entry.one-page { one-page(entry.source, entry.body) } else { entry.body }
  }
  for entry in pages {
    if entry.part != none { part(entry.part) }
    if not entry.at-back { set-page(entry) }
  }
  let solved = pages.filter(entry => entry.solutions != none)
  if solved != () {
    pagebreak(weak: true)
    title-at(1, "", [])[Solutions to the exercises]
    for entry in solved { solutions-to(entry.name + "#") + entry.solutions }
  }
  pages.filter(entry => entry.at-back).map(set-page).join()
  index
}
