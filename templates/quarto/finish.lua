-- Inserts the tables, lists the references, and mends what Quarto's Typst and Word writers make of the manuscript.
-- It also runs under plain Pandoc, for the files of a submission.
local folder = pandoc.path.directory(PANDOC_SCRIPT_FILE)
local language = ({ typst = "typst", docx = "openxml" })[FORMAT] or "html"
local tables = "tables"
local words_file = assert(io.open(pandoc.path.join({ folder, "words.json" }), "rb"))
local words = pandoc.json.decode(words_file:read("a"), false)
words_file:close()

-- Tables come in last: Quarto's own filters would take many seconds to search their markup.
local function insert_table(paragraph)
  local mark = #paragraph.content == 1 and paragraph.content[1]
  local name = mark and mark.t == "Span" and (mark.attributes.table or mark.attributes.html)
  if name and mark.attributes.html and language ~= "html" then
    return {}
  elseif name then
    local file = assert(io.open(pandoc.path.join({ folder, tables, name .. "." .. language }), "rb"))
    local text = file:read("a")
    file:close()
    return pandoc.RawBlock(language, text)
  end
end

local function typst_string(text)
  return '"' .. text:gsub('[\\"]', "\\%0") .. '"'
end

local function wrapped(opening, blocks, closing)
  return pandoc.Blocks(pandoc.RawBlock("typst", opening)) .. blocks .. pandoc.Blocks(pandoc.RawBlock("typst", closing))
end

local typst_styles = { ["Table Caption"] = "table-caption", ["Image Caption"] = "legend", ["Captioned Figure"] = "picture" }
local for_typst = {
  -- Typst reads `--`, `...` and a leading `-`, `+`, `=`, `/` or `1.` as markup, even from escaped text.
  -- After a bracket, as in "[masked]’s", it turns an apostrophe round.
  Str = function(word)
    local text = word.text
    local turned = text:find("^’") or text:find("%]’")
    if turned or text:find("%-[%-?]") or text:find("%.%.%.") or text:find("^[-+=/]") or text:find("^%d+%.$") then
      return pandoc.RawInline("typst", "#" .. typst_string(text) .. ";")
    end
  end,
  Div = function(div)
    local style = div.classes:includes("byline") and "byline" or typst_styles[div.attributes["custom-style"]]
    return style and wrapped("#" .. style .. "[", div.content, "]") or nil
  end,
  -- A table takes the notes that follow it as an argument.
  Blocks = function(blocks)
    local joined = pandoc.Blocks({})
    while #blocks > 0 do
      local block = blocks:remove(1)
      if block.t == "RawBlock" and block.text:find("^results%-table") then
        local noted = blocks[1] and blocks[1].t == "Div" and blocks[1].classes:includes("table-notes")
        joined:extend(wrapped("#" .. block.text .. "(notes: [", noted and blocks:remove(1).content or pandoc.Blocks({}), "])"))
      else
        joined:insert(block)
      end
    end
    return joined
  end,
}

local function styled(inlines, style)
  return pandoc.Div(pandoc.Para(inlines), { ["custom-style"] = style })
end

-- "Table 1." ends at the first space after the caption's first number.
local function bold_label(caption)
  local label = pandoc.Inlines({})
  while #caption > 0 and not (caption[1].t == "Space" and pandoc.utils.stringify(label):find("%d")) do
    label:insert(caption:remove(1))
  end
  return pandoc.Inlines(pandoc.Strong(label)) .. caption
end

local for_word = {
  Image = function(image)
    image.caption = image.attributes["fig-alt"] and pandoc.Inlines(image.attributes["fig-alt"]) or image.caption
    return image
  end,
  -- LibreOffice spaces out the letters of \mathrm, and Typst adds a space after \text.
  Math = function(formula)
    return pandoc.Math(formula.mathtype, (formula.text:gsub("\\mathrm{softmax}", "\\text{softmax}")))
  end,
  -- Quarto parts those wrappers with a blank paragraph, which nothing needs once they are gone.
  Para = function(paragraph)
    local only = #paragraph.content == 1 and paragraph.content[1]
    return only and (only.t == "Space" or only.t == "Str" and only.text:find("^[%s\194\160]*$")) and {} or nil
  end,
  -- Quarto wraps each table and figure in a table of one cell, which journals reject and pages cannot break.
  Table = function(wrapper)
    local rows = #wrapper.bodies == 1 and wrapper.bodies[1].body or {}
    if #wrapper.colspecs ~= 1 or #rows ~= 1 or #wrapper.head.rows > 0 then
      return nil
    end
    local content, caption_style = rows[1].cells[1].contents, "Table Caption"
    content:walk({
      Image = function()
        caption_style = "Image Caption"
      end,
    })
    local function restyle(paragraph)
      local first = paragraph.content[1]
      if first and first.t == "RawInline" and first.text:find("ImageCaption") then
        paragraph.content:remove(1)
        return styled(bold_label(paragraph.content), caption_style)
      elseif first and first.t == "Image" and #paragraph.content == 1 then
        return styled(paragraph.content, "Captioned Figure")
      end
    end
    return content:walk({ Para = restyle, Plain = restyle })
  end,
}

local function index_of(blocks, identifier)
  return select(2, blocks:find_if(function(block) return block.identifier == identifier end))
end

-- Works that only the supplement cites are listed at its end. Pandoc's own pass then finds nothing left to do.
local function with_references(document)
  local list, supplement = index_of(document.blocks, "refs"), index_of(document.blocks, "sec-supplement")
  if quarto and not (list and supplement and list < supplement) then
    return document
  end
  local early, late = {}, {}
  for at, block in ipairs(document.blocks) do
    pandoc.Blocks({ block }):walk({
      Cite = function(cite)
        for _, citation in ipairs(cite.citations) do
          ((quarto and at > supplement) and late or early)["ref-" .. citation.id] = true
        end
      end,
    })
  end
  document = pandoc.utils.citeproc(document)
  document.meta.bibliography, document.meta.nocite, document.meta.csl = nil, nil, nil
  local function only_late(entry) return late[entry.identifier] and not early[entry.identifier] end
  local references = list and document.blocks[index_of(document.blocks, "refs")]
  if references and references.content:find_if(only_late) then
    local further = pandoc.Div(references.content:filter(only_late), references.attr:clone())
    further.identifier, further.attributes["custom-style"] = "supplement-refs", "Bibliography"
    references.content = references.content:filter(function(entry) return not only_late(entry) end)
    local heading = words.further_references
    document.blocks:insert(
      language == "typst" and pandoc.RawBlock("typst", "#heading(level: 2, numbering: none, " .. typst_string(heading) .. ")")
        or pandoc.Header(2, heading, { id = "further-references", class = "unnumbered" })
    )
    document.blocks:insert(further)
  end
  return document:walk({
    Cite = function(cite)
      local keys = table.concat(cite.citations:map(function(one) return one.id end), " ")
      return pandoc.Span(cite.content, { class = "citation", ["data-cites"] = keys })
    end,
  })
end

-- Tables and figures that still float are placed before the list of references, so that none divides it.
local function flush_before_references(blocks)
  local list = index_of(blocks, "refs")
  if list then
    local is_headed = list > 1 and blocks[list - 1].t == "Header"
    blocks:insert(is_headed and list - 1 or list, pandoc.RawBlock("typst", "#place.flush()"))
  end
end

-- The manuscript with its numbers resolved and its pictures, from which submission.lua cuts the journal's files.
local function keep_for_submission(document)
  local kept, count = pandoc.path.join({ pandoc.path.directory(folder), "document" }), 0
  local function write(name, content)
    local file = assert(io.open(pandoc.path.join({ kept, name }), "wb"))
    file:write(content)
    file:close()
  end
  pandoc.system.make_directory(kept, true)
  local copy = document:walk({
    Image = function(image)
      if not image.classes:includes("generated-figure") then
        count = count + 1
        local name = count .. select(2, pandoc.path.split_extension(image.src))
        write(name, select(2, pandoc.mediabag.fetch(image.src)))
        image.src = ".calibreport/document/" .. name
      end
      return image
    end,
  })
  write("document.json", pandoc.write(copy, "json"))
  write("template.txt", PANDOC_WRITER_OPTIONS.reference_doc or "")
end

function Pandoc(document)
  tables = document.meta["masked-tables"] and "masked" or tables
  if language == "openxml" and quarto then
    document.blocks = document.blocks:walk(for_word)
    if document.meta["calibreport-submission"] then
      keep_for_submission(document)
    end
  end
  document = with_references(document)
  document.blocks = document.blocks:walk({ Para = insert_table, Plain = insert_table })
  if language == "typst" then
    document.blocks = document.blocks:walk(for_typst)
    flush_before_references(document.blocks)
    if document.meta.title then
      local title = pandoc.Inlines(document.meta.title)
      if #title > 2 and title[#title - 1].t == "Space" then
        title[#title - 1] = pandoc.Str("\u{a0}") -- No last line of one word.
      end
      document.meta.title = title:walk({ Str = for_typst.Str })
    end
  end
  return document
end
