-- --set cases="ENTRY:COUNT:WORK ...", where WORK multiplies the count and leaves the buffers alone.
local ps = require("perfsweep")

local padding, most_blocks = ps.param("padding", 0), ps.param("blocks", 1 << 30)
local shapes, work = {}, {}
for entry, count, factor in ps.param("cases"):gmatch("(%a+):(%d+):([%d.]+)") do
  shapes[#shapes + 1] = { entry = entry, count = tonumber(count) }
  work[entry .. count] = tonumber(factor)
end

-- With --set library=FOLDER, the kernels are built into a shared library there, as `source` builds them.
local library = ps.path_param("library")
local is_linked = library ~= ""
local build_library = {
  "cc", "-O3", "-march=native", "-falign-functions=64", "-falign-loops=64", "-shared", "-fPIC",
  "-I../../include", "-DPADDING=" .. padding, "kernels.c", "-o", library .. "/libtrials.so",
}

return ps.suite({
  name = "trials",
  prepare = is_linked and build_library or nil,
  backend = is_linked and ps.backend.library({ file = "wrapper.c", flags = { "-Wl,-rpath," .. library } })
    or ps.backend.source({ file = "kernels.c" }),
  shapes = shapes,
  kernel = function(c)
    local count, room = math.floor(c.count * work[c.entry .. c.count]), c.count * 5 // 4 + 8192
    return {
      entry = c.entry,
      defines = not is_linked and { PADDING = padding } or nil,
      -- Only the first part of what is written is the answer, so that more work still matches it.
      args = {
        ps.input("f32", room),
        ps.output("f32", c.count),
        ps.workspace("f32", room - c.count),
        ps.u64(c.count),
        ps.u64(count),
      },
      grid = math.min((count + 255) // 256, most_blocks),
      block = 256,
    }
  end,
})
