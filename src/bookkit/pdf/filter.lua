-- A pandoc filter: hands the book's own constructs to the functions in blocks.typ and pages.typ.
-- All else is left to pandoc's Typst writer.

local List, stringify, quoted = pandoc.List, pandoc.utils.stringify, pandoc.json.encode
local page, notes, solutions = tostring(PANDOC_WRITER_OPTIONS.variables.page), {}, List()
local depth = tonumber(tostring(PANDOC_WRITER_OPTIONS.variables.depth)) -- 0 for a chapter

local function typst(content)
  if not content then return "none" end
  local text = pandoc.write(pandoc.Pandoc(content), "typst-smart", { wrap_text = "wrap-none" })
  return "[" .. text:gsub("\n+$", "") .. "]"
end
local function block(...) return pandoc.RawBlock("typst", string.format(...)) end
local function inline(...) return pandoc.RawInline("typst", string.format(...) .. ";") end
local function calls(node, name) return node.t == "RawBlock" and node.text:match("^#" .. name .. "%(") end
local function is(node, ...)
  return node.classes and List({ ... }):find_if(function(class) return node.classes:includes(class) end)
end

-- Inlines

local function length(style, side)
  local size, unit = (";" .. (style or "")):match(";%s*" .. side .. ":%s*([%d.]+)([%a%%]*)")
  if not size then return "auto" end
  return (unit == "px" or unit == "") and size * 0.6 .. "pt" or size .. unit:gsub("rem", "em")
end

local function Image(image)
  local style, title = image.attributes.style, is(image, "still") and quoted(image.title) or "none"
  local size = length(style, "width") .. ", " .. length(style, "height")
  if is(image, "in-line") then
    return inline("#box(image(%s, alt: %s, height: 1em), baseline: 15%%)", quoted(image.src), quoted(stringify(image.caption)))
  end
  return inline("#picture(%s, %s, %s, %s)", quoted(image.src), quoted(stringify(image.caption)), size, title)
end

local function Link(link)
  local place = link.target:match("^place:(.*)")
  if link.target == "site:" then return link.content .. { pandoc.Str(" (on the book’s website)") } end
  if not place then return end
  if place:match("#term%-") then
    return inline("#term-mark(%s, %s)%s", quoted(place), is(link, "defines") ~= nil, typst(link.content))
  end
  -- On paper, a thing is found by its number or else by its page.
  return inline("#refer(%s, %s)%s", quoted(place), not is(link, "numbered"), typst(link.content))
end

-- After a call, Typst would take ".org" for a field.
local function Str(word)
  if word.text:match("^%.[%a_\128-\255]") then return { pandoc.RawInline("typst", "\\."), pandoc.Str(word.text:sub(2)) } end
end

local function Span(span)
  if is(span, "anchor") then return inline("#anchor(%s)", quoted(span.attributes.place)) end
  if is(span, "maths") then return pandoc.Math("InlineMath", span.attributes.tex) end
  if is(span, "caption-number") then return inline("#numbered%s", typst(span.content)) end
  if is(span, "term") then
    return inline("#term-entry(%s, %s)%s", quoted(span.attributes.place), quoted(stringify(span)), typst(span.content))
  end
  if is(span, "sd-badge") then return pandoc.Strong(span.content) end
  if not is(span, "section-number", "equation-number") then return span.content end
end

-- Blocks

local function Header(header)
  local number = ""
  local title = header.content:walk({ Span = function(span) number = stringify(span):gsub("%s", ""); return {} end })
  local anchors = title:filter(function(it) return it.t == "RawInline" and it.text:match("^#anchor") end)
  title = title:filter(function(it) return not anchors:includes(it) end)
  return block("#title-at(%d, %s, %s)%s", header.level + depth, quoted(number), typst(anchors), typst(title))
end

-- Counts the lines of each piece of a listing that stays on one page. A piece is a statement, or
-- some whole statements of a long function or class.
local function listing(call, language, text)
  local sizes, brackets, quotes, open = List(), 0, 0, false
  text = text:gsub("%s+$", "")
  for line in (text .. "\n"):gmatch("(.-)\n") do
    local short = call == "listing" and (sizes[#sizes] or 0) < 12
    if #sizes == 0 or (not open and line:match(short and "^%S" or "%S")) then sizes:insert(0) end
    sizes[#sizes] = sizes[#sizes] + 1
    quotes = quotes + select(2, line:gsub('"""', ""))
    local bare = line:gsub('%b""', ""):gsub("%b''", ""):gsub("%s*#.*", "")
    brackets = brackets + select(2, bare:gsub("[%(%[{]", "")) - select(2, bare:gsub("[%)%]}]", ""))
    open = call == "listing" and (brackets > 0 or quotes % 2 == 1 or bare:match("[:\\]$") or line:match("^%s*[#@]"))
  end
  return block("#%s(%s, %s, (%s,))", call, quoted(language), quoted(text), table.concat(sizes, ", "))
end

local function DefinitionList(list)
  local one_line = { LineBreak = function() return pandoc.Str(", ") end, SoftBreak = function() return pandoc.Space() end }
  list.content = list.content:map(function(item) return { item[1]:walk(one_line), item[2] } end)
  return list
end

local function Table(data)
  local caption = #data.caption.long > 0 and data.caption.long or nil
  -- The widest word of each column, in letters, tells how narrow the table can be set.
  local widest = {}
  for _, row in ipairs(data.head.rows .. (data.bodies[1] and data.bodies[1].body or List())) do
    for x, cell in ipairs(row.cells) do
      for word in stringify(cell.contents):gmatch("%S+") do widest[x] = math.max(widest[x] or 0, utf8.len(word)) end
    end
  end
  local letters = 0
  for x, spec in ipairs(data.colspecs) do
    letters = letters + (widest[x] or 1) + 2
    data.colspecs[x] = { spec[1] == "AlignDefault" and "AlignLeft" or spec[1] }
  end
  local source, head = quoted(data.attributes.source), #data.head.rows
  data.caption, data.attr = {}, { class = "typst:no-figure" }
  return block("#data(%s, %s, %d, %d)%s", source, typst(caption), head, letters, typst({ data }))
end

-- Keeps a sentence together across what it leads into, and marks every other gap between blocks
-- as a slot where a figure may stand. See placing.py.
local function flow(run, name, blocks)
  local text, plates, slots, previous = List(), List(), 0, nil
  local function slot()
    text:insert(block("#slot(%d)", slots))
    slots = slots + 1
  end
  local function leads(node)
    return node.t == "Para" and stringify(node):match("%S") and not stringify(node):match("[.?!][\128-\255)%s]*$")
  end
  local function clings(node)
    local bare = node.t == "Para" and not stringify(node):match("%S")
    return bare or leads(node) or calls(node, "title%-at") or calls(node, "subtitle")
      or (calls(node, "listing") and node.text:match("prints: true%)$"))
  end
  for index, node in ipairs(blocks) do
    if calls(node, "moving%-plate") and not (previous and leads(previous)) then
      plates:insert(string.format("(%d, [%s]),", slots, node.text))
    else
      local continues = calls(node, "equation") or calls(node, "table%-note")
        or (node.t == "Para" and stringify(node):match("^%l"))
      if previous and not clings(previous) and not continues then slot() end
      local following = blocks[index + 1]
      local introduces = following and (leads(node) or (node.t == "Para" and calls(following, "equation")))
      -- The last exercise is not left alone on a page.
      local keeps_company = index == #blocks - 1 and calls(following, "exercise")
      text:insert((introduces or keeps_company) and block("#lead%s", typst({ node })) or node)
      previous = node
    end
  end
  slot()
  local opening = block("#let slot = slot-in.with(%s, %s, (%s))", quoted(run), quoted(name), table.concat(plates))
  return List({ opening }) .. text
end

-- Removes the first child that has one of some classes, and returns its content.
local function take(parent, ...)
  for index, child in ipairs(parent.content) do
    if is(child, ...) then return parent.content:remove(index).content end
  end
end

local TITLES = { "admonition-title", "sidebar-title", "topic-title", "was-summary" }

local function Div(div)
  local highlight = div.classes:find_if(function(class) return class:match("^highlight%-") end)
  if highlight then
    local call = is(div, "output") and "printed" or "listing"
    local language = highlight:sub(11):gsub("^default$", "python"):gsub("^ipython3?$", "python")
    return div.content:walk({ CodeBlock = function(pre) return listing(call, language, pre.text) end })
  elseif is(div, "cell") then
    local code = div.content[1]
    if #div.content > 1 and calls(code, "listing") then code.text = code.text:gsub("%)$", ", prints: true)") end
  elseif is(div, "equation") then
    local maths, number = div.content:find_if(function(it) return is(it, "maths") end), nil
    take(div, "maths")
    local anchors = div.content:walk({ Span = function(span) number = span.content; return {} end })
    local formula = typst({ pandoc.Math("DisplayMath", maths.attributes.tex) })
    return block("#equation(%s, %s, %s)%s", quoted(maths.attributes.source), typst(number), typst(anchors), formula)
  elseif is(div, "was-figure") then
    local caption = take(div, "was-figcaption")
    local call = (is(div, "here") or not caption) and "plate" or "moving-plate"
    return block("#%s(%s)%s", call, typst(caption), typst(div.content))
  elseif is(div, "solution") then
    take(div, "admonition-title")
    local exercise, title = div.attributes.exercise:sub(7), typst({ pandoc.Str(div.attributes["data-title"]) })
    local body = flow("solutions", exercise, div.content)
    solutions:insert(block("#solution(%s, %s)%s", quoted(exercise), title, typst(body)))
    return {}
  elseif is(div, "exercise") then
    local title = take(div, "admonition-title")
    return block("#exercise(%s, %s)%s", quoted(div.attributes.place), typst(title), typst(div.content))
  elseif is(div, "admonition", "margin", "sidebar", "topic", "sd-card", "was-details") and not is(div, "hide") then
    local title = take(div, table.unpack(TITLES))
    local kind = is(div, "tip", "hint", "warning", "caution", "important", "danger", "error", "admonition") or ""
    return block("#callout(%s, %s)%s", quoted(kind), typst(title), typst(div.content))
  elseif is(div, "sd-tab-label", "sd-card-title", "rubric", "code-block-caption") then
    return block("#subtitle(%s)", typst(div.content))
  elseif is(div, "remark") then
    return block("#remark(%s)", typst(div.content))
  elseif is(div, "table-note") then
    return block("#table-note(%s)", typst(div.content))
  elseif is(div, "citation") then
    return block("#reference(%s)", typst(div.content))
  elseif is(div, "maths", "was-figcaption", table.unpack(TITLES)) then
    return div -- for its parent to take
  end
  return div.content:map(function(it) return it.t == "Plain" and pandoc.Para(it.content) or it end)
end

local function Pandoc(document)
  local body = typst(flow(page, page, document.blocks))
  local answers = #solutions > 0 and solutions or nil
  return pandoc.Pandoc({ block("#let body = %s\n#let solutions = %s", body, typst(answers)) })
end

return {
  { Div = function(div) if is(div, "footnote") then notes["place:" .. div.attributes.place] = div.content; return {} end end },
  { Link = function(link) if is(link, "footnote-reference") then return pandoc.Note(notes[link.target]) end end },
  { Str = Str, Image = Image, Link = Link, Span = Span },
  { Header = Header, DefinitionList = DefinitionList, Table = Table, Div = Div, Pandoc = Pandoc },
}
