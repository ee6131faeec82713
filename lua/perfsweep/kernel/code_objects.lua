-- Packs the code objects that an adapter extracts into the one file that the runner loads.
local code_objects = {}

-- Loaders want a code object to start on a page.
local PAGE = 4096

---Writes code objects as one file, and tells each launch which part has its entry.
---@param path string
---@param binaries string[]
---@param launches table[] Of a program.
function code_objects.write(path, binaries, launches)
  -- The heading keeps the file from passing for the first of its objects.
  local parts = #binaries == 1 and binaries or { ("c" .. PAGE):pack("perfsweep code objects") }
  local offset = PAGE
  for _, binary in ipairs(#binaries > 1 and binaries or {}) do
    parts[#parts + 1] = binary .. ("\0"):rep(PAGE - #binary % PAGE)
    for _, launch in ipairs(launches) do
      if not launch.code_bytes and binary:find(launch.entry .. "\0", 1, true) then
        launch.code_offset, launch.code_bytes = offset, #binary
      end
    end
    offset = offset + #parts[#parts]
  end
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(table.concat(parts)))
  assert(file:flush())
end

return code_objects
