-- Cuts one file of a submission out of the manuscript that finish.lua kept. The metadata's `piece` says which.
local folder = pandoc.path.directory(PANDOC_SCRIPT_FILE)
local stringify = pandoc.utils.stringify

local function read(name)
  local file = assert(io.open(pandoc.path.join({ folder, name }), "rb"))
  local text = file:read("a")
  file:close()
  return text
end

local blind = pandoc.json.decode(read("submission.json"), false).blind
local words = pandoc.json.decode(read("words.json"), false)

-- Python has marked these headings and divs, and has masked the names.
local function is_telling(block)
  return (block.t == "Header" or block.t == "Div") and block.classes:includes("identifying")
end

-- Each block goes to one of: byline, main, telling (what would unblind), supplement and checklist.
local function sorted(blocks)
  local found, place, part, told = {}, "main", nil, nil
  for _, name in ipairs({ "byline", "main", "telling", "supplement", "checklist" }) do
    found[name] = pandoc.Blocks({})
  end
  for _, block in ipairs(blocks) do
    local raw = block.t == "RawBlock" and block.text or ""
    part = raw:match('^<w:bookmarkStart .*"calibreport_([%w_]+)"') or part
    place = part == "supplement" and "supplement" or place
    if block.t == "Header" and (not told or block.level <= told) then
      told = blind and is_telling(block) and block.level or nil
    end
    local telling = told or blind and is_telling(block)
    local own = (part == "byline" or part == "checklist") and part or telling and "telling" or place
    local opening = part == "supplement" and (raw:find("pageBreakBefore") or raw:find("^#pagebreak"))
    if not (opening or block.identifier == "sec-supplement") then
      found[own]:insert(block)
    end
    part = not raw:find("^<w:bookmarkEnd ") and part or nil
  end
  return found
end

local function caption_of(display)
  local found = pandoc.Blocks({})
  display:walk({
    Div = function(div)
      if (div.attributes["custom-style"] or ""):find(" Caption$") then
        found = pandoc.Blocks({ div })
      end
    end,
  })
  return found
end

-- Takes a caption's bold label, such as "Table S1.", out of it. Gives the rest, and the label.
local function unlabelled(caption)
  local label
  local rest = caption:walk({
    traverse = "topdown",
    Inlines = function(inlines)
      if not label and inlines[1] and inlines[1].t == "Strong" then
        label = inlines:remove(1)
        while inlines[1] and inlines[1].t == "Space" do
          inlines:remove(1)
        end
        return inlines
      end
    end,
  })
  return rest, label
end

-- The text alone, and its tables and figures.
local function parted(blocks)
  local displays = { tbl = pandoc.List(), fig = pandoc.List() }
  local text = blocks:walk({
    traverse = "topdown",
    Div = function(div)
      local own = displays[div.identifier:match("^s?(%a%a%a)%-") or ""]
      if own then
        own:insert(div)
        return {}, false
      end
    end,
  })
  return text, displays.tbl, displays.fig
end

local function new_page()
  local spacing = '<w:spacing w:before="0" w:after="0" w:line="20" w:lineRule="exact"/>'
  return pandoc.Blocks({
    pandoc.RawBlock("typst", "#pagebreak(weak: true)"),
    pandoc.RawBlock("openxml", "<w:p><w:pPr><w:keepNext/><w:pageBreakBefore/>" .. spacing .. "</w:pPr></w:p>"),
  })
end

local function heading(level, title)
  return pandoc.Blocks({ pandoc.Header(level, title) })
end

local function references(blocks, level)
  local cited = false
  blocks:walk({ Cite = function() cited = true end })
  return cited and heading(level, words["submission.references"]) .. pandoc.Blocks({ pandoc.Div({}, { id = "refs" }) }) or pandoc.Blocks({})
end

local function is_keywords(block)
  return block.t == "Div" and block.classes:includes("keywords")
end

-- Of the abstract and of the main text, without headings, keywords, displays and what follows the last numbered section.
local function word_counts(blocks)
  local counts, section = { abstract = 0, main = 0 }, "main"
  for _, block in ipairs((parted(blocks))) do
    if block.t == "Header" and block.level == 1 then
      local back = block.identifier == "references" or is_telling(block)
      section = block.identifier == "sec-abstract" and "abstract" or not back and "main" or nil
    elseif section and block.t ~= "Header" and not is_telling(block) and not is_keywords(block) then
      counts[section] = counts[section] + select(2, stringify(block):gsub("\u{a0}", " "):gsub("[^ \n]*%w[^ \n]*", ""))
    end
  end
  return counts
end

local pieces = {}

function pieces.manuscript(found)
  local text, tables, figures = parted(found.main)
  local blocks, files = (blind and pandoc.Blocks({}) or found.byline) .. text, {}
  if not blocks:find_if(function(block) return block.identifier == "refs" end) then
    blocks:extend(references(found.main, 1))
  end
  for _, table in ipairs(tables) do
    blocks:extend(new_page() .. pandoc.Blocks({ table }))
  end
  for at, figure in ipairs(figures) do
    blocks:extend((at == 1 and new_page() .. heading(1, words["submission.legends"]) or pandoc.Blocks({})) .. caption_of(figure))
    files[at] = {}
    figure:walk({ Image = function(image) files[at][#files[at] + 1] = image.src end })
  end
  io.write(pandoc.json.encode(pandoc.List(files)))
  return blocks
end

function pieces.supplement(found)
  local _, tables, figures = parted(found.supplement)
  local contents = heading(2, words["submission.contents"])
  for _, display in ipairs(tables .. figures) do
    local rest, label = unlabelled(caption_of(display))
    local caption = stringify(rest:walk({ Cite = function() return {} end })):gsub("  +", " ")
    local title = caption:match(words["submission.first_sentence"]) or caption
    local line = { label or pandoc.Strong(""), pandoc.Space(), pandoc.Str(title) }
    contents:insert(pandoc.Div(pandoc.Para(line), { ["custom-style"] = "Compact" }))
  end
  return contents .. new_page() .. found.supplement .. references(found.supplement, 2)
end

function pieces.checklist(found)
  -- In a file of its own, it has no number.
  local blocks = found.checklist:walk({
    Div = function(div) return div.attributes["custom-style"] == "Table Caption" and (unlabelled(div)) or nil end,
  })
  return blocks .. references(blocks, 2)
end

pieces["title-page"] = function(found)
  local counts, _, tables, figures = word_counts(found.main), parted(found.main)
  local _, more_tables, more_figures = parted(found.supplement)
  counts.tables, counts.figures, counts["more-tables"], counts["more-figures"] = #tables, #figures, #more_tables, #more_figures
  local page = pandoc.read(read("title-page.md"), "markdown").blocks:walk({
    Span = function(span)
      local count = span.attributes.count and tostring(counts[span.attributes.count])
      return count and pandoc.Str((count:gsub("(%d)(%d%d%d)$", "%1,%2")))
    end,
  })
  return page .. found.telling .. references(found.telling, 1)
end

function Pandoc(document)
  local old, piece = document.meta, stringify(document.meta.piece)
  local title = pandoc.Inlines(old.title or "")
  local meta = {
    title = piece == "supplement" and pandoc.Inlines(words["submission.supplement_to"]) .. title or title,
    bibliography = old.bibliography,
    csl = old.csl,
    lang = old.lang,
    nocite = piece == "manuscript" and old.nocite or nil,
    spaced = piece == "manuscript" and FORMAT == "typst" or nil,
    ["masked-tables"] = blind or nil,
  }
  return pandoc.Pandoc(pieces[piece](sorted(document.blocks)), meta):walk({
    -- What a link points to may now be in another file.
    Link = function(link) return link.target:find("^#") and link.content or nil end,
    Image = function(image)
      if FORMAT == "typst" then
        image.src = "/" .. (image.classes:includes("generated-figure") and image.src:gsub("png$", "svg") or image.src)
      end
      return image
    end,
  })
end
