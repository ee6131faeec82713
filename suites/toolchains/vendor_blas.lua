-- GEMM through the device's vendor library: cuBLASLt, hipBLASLt or OpenBLAS.
local ps = require("perfsweep")

local gpu = ps.device.gpu

return ps.suite({
  name = "vendor-blas",
  op = ps.op.gemm,
  backend = ps.backend.vendor_blas({ path = ps.path_param("path") }),
  shapes = gpu and {
    { m = 2048, n = 2048, k = 8192 },
    { m = 1008, n = 704, k = 336 },
    { m = 256, n = 256, k = 256, g = 16 },
  } or { { m = 256, n = 256, k = 256 }, { m = 100, n = 70, k = 333, g = 2 } },
  axes = {
    dtype = gpu and { "f32", "tf32", "f16", "bf16", "fp8", "i8" } or { "f32", "f64" },
    layout = { quick = "NT", full = { "NN", "NT", "TN", "TT" } },
  },
})
