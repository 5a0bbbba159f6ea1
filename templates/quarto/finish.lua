-- Inserts the tables, and mends what Quarto's Typst and Word writers make of the manuscript.
local folder = pandoc.path.directory(PANDOC_SCRIPT_FILE)
local language = quarto.doc.is_format("typst") and "typst" or quarto.doc.is_format("docx") and "openxml" or "html"

-- Tables come in last: Quarto's own filters would take many seconds to search their markup.
local function insert_table(paragraph)
  local mark = #paragraph.content == 1 and paragraph.content[1]
  local name = mark and mark.t == "Span" and mark.attributes.table
  if name then
    local file = assert(io.open(pandoc.path.join({ folder, "tables", name .. "." .. language }), "rb"))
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

local for_typst = {
  -- Typst reads `--`, `...` and a leading `-`, `+`, `=`, `/` or `1.` as markup, even from escaped text.
  Str = function(word)
    local text = word.text
    if text:find("%-[%-?]") or text:find("%.%.%.") or text:find("^[-+=/]") or text:find("^%d+%.$") then
      return pandoc.RawInline("typst", "#" .. typst_string(text) .. ";")
    end
  end,
  Div = function(div)
    return div.classes:includes("byline") and wrapped("#byline[", div.content, "]") or nil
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

-- "Table 1." ends at the caption's first full stop.
local function bold_label(caption)
  local label = pandoc.Inlines({})
  while #caption > 0 and not pandoc.utils.stringify(label):find("%.") do
    label:insert(caption:remove(1))
  end
  return pandoc.Inlines(pandoc.Strong(label)) .. caption
end

local for_word = {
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

function Pandoc(document)
  document.blocks = document.blocks:walk({ Para = insert_table, Plain = insert_table })
  local filter = ({ typst = for_typst, openxml = for_word })[language]
  if filter then
    document.blocks = document.blocks:walk(filter)
    if filter == for_typst and document.meta.title then
      local title = pandoc.Inlines(document.meta.title)
      if #title > 2 and title[#title - 1].t == "Space" then
        title[#title - 1] = pandoc.Str("\u{a0}") -- No last line of one word.
      end
      document.meta.title = title:walk({ Str = for_typst.Str })
    end
  end
  return document
end
