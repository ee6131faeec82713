-- TensileLite's solution parameters as configs. --set path=DIR names the folder of `Tensile`.
local ps = require("perfsweep")

return ps.suite({
  name = "tensilelite",
  op = ps.op.gemm,
  backend = ps.backend.tensilelite({
    path = ps.path_param("path"),
    client = ps.path_param("client"),
  }),
  shapes = { { m = 2048, n = 2048, k = 8192 } },
  axes = { dtype = "bf16", layout = "NT" },
  configs = {
    -- Tiles of 256 x 256 and 128 x 128.
    MatrixInstruction = { "16,16,32,1,1,8,8,2,2", "16,16,32,1,1,4,4,2,2" },
    DepthU = 64,
    PrefetchLocalRead = { quick = 1, full = { 0, 1 } },
    UseCustomMainLoopSchedule = { 0, 1 },
  },
})
