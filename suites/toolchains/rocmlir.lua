-- rocMLIR's kernels. --set path=BUILD names its build, and --set op=conv or attention another op.
-- --set space=true sweeps the level's whole tuning space.
local ps = require("perfsweep")

local op = ps.param("op", "gemm")
local rocmlir = ps.backend.rocmlir({ path = ps.path_param("path") })
local shapes = {
  gemm = { { m = 2048, n = 2048, k = 8192 }, { m = 2048, n = 2048, k = 4096 } },
  conv = { { n = 2, c = 320, h = 64, w = 64, k = 640, y = 3, x = 3, pad = 1 } },
  attention = { { g = 8, seq_q = 576, seq_k = 77, dim_qk = 160 } },
}
local layouts = { gemm = { "NN", "NT" }, conv = { "NHWC", "NCHW" }, attention = "NNNN" }

return ps.suite({
  name = "rocmlir-" .. op,
  op = ps.op[op],
  backend = rocmlir,
  shapes = shapes[op],
  axes = { dtype = { "f16", "f32" }, layout = layouts[op] },
  configs = { perfConfig = ps.param("space", false) and rocmlir.tuning_space or "" },
})
