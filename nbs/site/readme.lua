-- README.md is made from index.ipynb, but lives one folder up and has no folder of pictures.

if quarto.doc.is_format("html") then return {} end

function Link(link)
  if not link.target:match("^%a+:") then link.target = "nbs/" .. link.target end
  return link
end

function Image() return {} end

function Figure() return {} end
