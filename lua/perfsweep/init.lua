-- The API of suites: local ps = require("perfsweep")
local arguments = require("perfsweep.kernel.arguments")
local axis = require("perfsweep.suite.axis")
local blas_bench = require("perfsweep.adapters.blas_bench")
local check = require("perfsweep.base.check")
local compile_backend = require("perfsweep.backends.compile")
local hardware = require("perfsweep.device.hardware")
local native = require("perfsweep.native")
local source_backend = require("perfsweep.backends.source")
local vendor_blas = require("perfsweep.adapters.vendor_blas")

---@class perfsweep
local ps = {
  suite = require("perfsweep.suite.suite").new,
  param = require("perfsweep.suite.parameters").get,
  path_param = require("perfsweep.suite.parameters").path,
  range = axis.range,
  pow2 = axis.pow2,
  tuned = require("perfsweep.tuned.tuned").new,

  input = arguments.input,
  output = arguments.output,
  inout = arguments.inout,
  workspace = arguments.workspace,
  i32 = arguments.i32,
  u32 = arguments.u32,
  i64 = arguments.i64,
  u64 = arguments.u64,
  f32 = arguments.f32,
  f64 = arguments.f64,
  type_bytes = check.strict({}, "type"),

  backend = check.strict({
    source = source_backend.new,
    compile = compile_backend.new,
    library = require("perfsweep.backends.library").new,
    command = require("perfsweep.backends.command").new,
    rocmlir = require("perfsweep.adapters.rocmlir"),
    hipblaslt_bench = blas_bench.hipblaslt,
    rocblas_bench = blas_bench.rocblas,
    tensilelite = require("perfsweep.adapters.tensilelite"),
    iree = require("perfsweep.adapters.iree"),
    cublaslt = vendor_blas.cublaslt,
    hipblaslt = vendor_blas.hipblaslt,
    openblas = vendor_blas.openblas,
    vendor_blas = vendor_blas.for_device,
  }, "backend"),
  op = check.strict({
    gemm = require("perfsweep.ops.gemm"),
    conv = require("perfsweep.ops.conv"),
    attention = require("perfsweep.ops.attention"),
  }, "op"),
  shapes = require("perfsweep.shapes.shapes").load,
  perfconfig = require("perfsweep.perfconfig"),
  hardware = check.strict({
    has = hardware.has,
    matrix_instructions = hardware.matrix_instructions,
    longest_k = hardware.longest_k,
  }, "function of ps.hardware"),

  device = native.device,
  ---The suite's folder, as an absolute path.
  folder = native.folder,
}

for name, bytes in pairs(arguments.TYPE_BYTES) do
  ps.type_bytes[name] = bytes
end

return check.strict(ps, "name in ps")
