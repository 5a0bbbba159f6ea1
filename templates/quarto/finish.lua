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

local for_typst = {
  -- Typst reads `--`, `...` and a leading `-`, `+`, `=`, `/` or `1.` as markup, even from escaped text.
  Str = function(word)
    local text = word.text
    if text:find("%-[%-?]") or text:find("%.%.%.") or text:find("^[-+=/]") or text:find("^%d+%.$") then
      return pandoc.RawInline("typst", "#" .. typst_string(text) .. ";")
    end
  end,
  Div = function(div)
    for _, class in ipairs({ "table-notes", "byline" }) do
      if div.classes:includes(class) then
        return pandoc.Blocks(pandoc.RawBlock("typst", "#" .. class .. "["))
          .. div.content
          .. pandoc.Blocks(pandoc.RawBlock("typst", "]"))
      end
    end
  end,
}

local function styled(inlines, style)
  return pandoc.Div(pandoc.Para(inlines), { ["custom-style"] = style })
end

local for_word = {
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
        return styled(paragraph.content, caption_style)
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
      document.meta.title = pandoc.Inlines(document.meta.title):walk({ Str = for_typst.Str })
    end
  end
  return document
end
