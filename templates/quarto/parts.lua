-- Replaces each `::: {.generated part="..."}` with the Markdown that was written for it.
local folder = pandoc.path.directory(PANDOC_SCRIPT_FILE)
local image_extension = quarto.doc.is_format("docx") and "png" or "svg"

-- An author's own `bibliography` replaces the project's, so ours is added back.
function Meta(meta)
  local ours = ".calibreport/build/references.bib"
  local files = pandoc.utils.type(meta.bibliography) == "List" and meta.bibliography or pandoc.List({ meta.bibliography })
  if not files:map(pandoc.utils.stringify):includes(ours) then
    files:insert(pandoc.MetaString(ours))
  end
  meta.bibliography = files
  return meta
end

function Div(div)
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
    -- On paper, a model's tab is a plain heading. A calibrator's would only repeat the caption below it.
    blocks = blocks:walk({
      Div = function(inner)
        if inner.classes:includes("panel-tabset") then
          return inner.content:filter(function(block)
            return block.t ~= "Header" or block.level < 4
          end)
        end
      end,
    })
  end
  -- Whatever the author wrote inside the div follows the generated text.
  return blocks .. div.content
end
