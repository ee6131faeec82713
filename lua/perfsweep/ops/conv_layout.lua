-- The order in memory of the dimensions of a convolution's tensor.
local conv_layout = {}

---A layout's letters from the outside in, with G where it is implied: just outside a filter's N, and
---just outside the others' C.
---@param layout any
---@param tensor string
---@return string? letters Nil if it is no layout.
function conv_layout.letters(layout, tensor)
  local letters = tostring(layout):upper():gsub("[01]", { ["0"] = "H", ["1"] = "W" })
  letters = letters:find("G") and letters or letters:gsub(tensor == "filter" and "N" or "C", "G%0")
  for letter in ("NGCHW"):gmatch(".") do
    if #letters ~= 5 or not letters:find(letter) then
      return nil
    end
  end
  return letters
end

---@param letters string
---@param extents table<string, integer>
---@return integer[] strides Of N, G, C, H and W.
function conv_layout.strides(letters, extents)
  local by_letter, step = {}, 1
  for letter in letters:reverse():gmatch(".") do
    by_letter[letter], step = step, step * extents[letter]
  end
  return { by_letter.N, by_letter.G, by_letter.C, by_letter.H, by_letter.W }
end

return conv_layout
