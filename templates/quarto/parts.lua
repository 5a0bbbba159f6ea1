-- Replaces each `::: {.generated part="..."}` with the Markdown that was written for it.
local folder = pandoc.path.directory(PANDOC_SCRIPT_FILE)
local image_extension = quarto.doc.is_format("docx") and "png" or "svg"

local function read_json(name)
  local file = assert(io.open(pandoc.path.join({ folder, name }), "rb"))
  local value = pandoc.json.decode(file:read("a"), false)
  file:close()
  return value
end

local layout, words = read_json("layout.json"), read_json("words.json")
local marks = 900000 -- Beyond the numbers of Pandoc's own bookmarks.

-- An author's own `bibliography` replaces the project's, so ours is added back.
local function add_references(meta)
  local ours = ".calibreport/build/references.bib"
  local files = pandoc.utils.type(meta.bibliography) == "List" and meta.bibliography or pandoc.List({ meta.bibliography })
  if not files:map(pandoc.utils.stringify):includes(ours) then
    files:insert(pandoc.MetaString(ours))
  end
  meta.bibliography = files
  return meta
end

local function insert_part(div)
  if not div.classes:includes("generated") then
    return nil
  end
  local name = div.attributes.part or ""
  local file = io.open(pandoc.path.join({ folder, "parts", name .. ".md" }), "rb")
  if not file then
    error("The generated part '" .. name .. "' was not prepared.")
  end
  local text = file:read("a")
  file:close()
  local blocks = pandoc.read(text, "markdown", { default_image_extension = image_extension }).blocks
  if not quarto.doc.is_format("html") then
    -- On paper, a model's tab is a plain heading.
    blocks = blocks:walk({
      Div = function(inner)
        return inner.classes:includes("panel-tabset") and inner.content or nil
      end,
    })
  end
  if quarto.doc.is_format("docx") and #blocks > 0 then
    -- A bookmark outlives the co-authors' editing, and tells `feedback` and the submission where the part lies.
    marks = marks + 1
    local mark = "calibreport_" .. (layout.adopted[name] and "adopted_" or "") .. name:gsub("-", "_")
    blocks:insert(1, pandoc.RawBlock("openxml", ('<w:bookmarkStart w:id="%d" w:name="%s"/>'):format(marks, mark)))
    blocks:insert(pandoc.RawBlock("openxml", ('<w:bookmarkEnd w:id="%d"/>'):format(marks)))
  end
  -- Whatever the author wrote inside the div follows the generated text.
  return blocks .. div.content
end

-- What a reference calls each section that has no number: its title, and for a subsection of the supplement its place.
local titles, in_supplement = {}, false
local function note_title(header)
  in_supplement = header.identifier == "sec-supplement" or in_supplement and header.level > 1
  if header.classes:includes("unnumbered") and header.identifier:find("^sec%-") then
    local title = pandoc.utils.stringify(header.content)
    local placed = in_supplement and header.level > 2 and words.in_supplement:gsub("{title}", function() return title end)
    titles[header.identifier] = placed or title
  end
end

-- A reference follows its display to the supplement, or to a panel of another figure.
local function follow(cite)
  local letter = ""
  for _, citation in ipairs(cite.citations) do
    local alias = layout.aliases[citation.id:gsub("^%u", string.lower)]
    if alias then
      citation.id, letter = alias[1], alias[2]
    end
  end
  local label = cite.citations[1].id:gsub("^%u", string.lower)
  if #cite.citations == 1 and titles[label] then
    return pandoc.Link(titles[label], "#" .. label)
  end
  return (#cite.citations == 1 and letter ~= "") and { cite, pandoc.Str(letter) } or cite
end

local function relink(link)
  local alias = layout.aliases[link.target:match("^#(.*)") or ""]
  link.target = alias and "#" .. alias[1] or link.target
  return link
end

return { { Meta = add_references, Div = insert_part }, { Header = note_title }, { Cite = follow, Link = relink } }
