-- The vendors' GEMM libraries, through the `library` backend. Each can be a suite's yardstick.
local arguments = require("perfsweep.arguments")
local backend = require("perfsweep.backend")
local check = require("perfsweep.check")
local library = require("perfsweep.backends.library")
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")

local vendor = {}

-- What NVIDIA advises for Hopper, and what hipblaslt-bench gives. With less, a library leaves out
-- algorithms.
local WORKSPACE_BYTES = { cuda = 32 << 20, hip = 128 << 20 }

---@param name string
---@param kind string The device that it runs on.
---@param file string
---@param flags string[]
---@return perfsweep.Backend
local function gemm_library(name, kind, file, flags)
  local place = mistake.here()
  local wrapper = library.builtin("kernels/" .. file, flags)
  wrapper.name = name
  wrapper.check = function(suite)
    backend.need_op(suite, { gemm = true }, name)
    if native.device.kind ~= kind then
      mistake.raise(
        place,
        "%s runs on %s, and the device is %s; use ps.backend.vendor_blas(), or --device %s",
        name,
        kind,
        native.device.kind,
        kind
      )
    end
  end
  wrapper.kernel = function(_, op)
    return {
      args = {
        op.a,
        op.b,
        op.c,
        WORKSPACE_BYTES[kind] and arguments.workspace("u8", WORKSPACE_BYTES[kind]) or nil,
      },
      options = {
        in_type = op.a.type,
        out_type = op.c.type,
        workspace_bytes = WORKSPACE_BYTES[kind],
      },
    }
  end
  return wrapper
end

---@param options? {path?: string}
---@param variable string
---@param default string
---@return string
local function home(options, variable, default)
  check.options(mistake.here(), "the library's options", options or {}, { path = "string" })
  local path = (options or {}).path
  return (native.resolve(path ~= "" and path or os.getenv(variable) or default))
end

---A config named `algorithm` picks one of the heuristic's candidates, from 0.
---@param options? {path?: string} The CUDA toolkit.
---@return perfsweep.Backend
function vendor.cublaslt(options)
  local path = home(options, "CUDA_PATH", "/usr/local/cuda")
  return gemm_library("cuBLASLt", "cuda", "blas_lt.cpp", {
    "-I" .. path .. "/include",
    "-L" .. path .. "/lib64",
    "-Wl,-rpath," .. path .. "/lib64",
    "-lcublasLt",
  })
end

---@param options? {path?: string} ROCm, or another install of hipBLASLt.
---@return perfsweep.Backend
function vendor.hipblaslt(options)
  local path, rocm = home(options, "ROCM_PATH", "/opt/rocm"), home(nil, "ROCM_PATH", "/opt/rocm")
  return gemm_library("hipBLASLt", "hip", "blas_lt.cpp", {
    "-DUSE_HIPBLASLT",
    "-D__HIP_PLATFORM_AMD__",
    "-I" .. path .. "/include",
    "-I" .. rocm .. "/include",
    "-L" .. path .. "/lib",
    "-Wl,-rpath," .. path .. "/lib",
    "-lhipblaslt",
  })
end

---It uses one thread, unless a config named `threads` says otherwise.
---@param options? {path?: string} Where it is installed, if not with the system.
---@return perfsweep.Backend
function vendor.openblas(options)
  local path = home(options, "OPENBLAS_PATH", "/usr")
  return gemm_library("OpenBLAS", "cpu", "openblas.c", {
    "-I" .. path .. "/include",
    "-L" .. path .. "/lib",
    "-Wl,-rpath," .. path .. "/lib",
    "-lopenblas",
  })
end

---Whichever of the three suits the device.
---@param options? {path?: string}
---@return perfsweep.Backend
function vendor.for_device(options)
  return ({ hip = vendor.hipblaslt, cuda = vendor.cublaslt, cpu = vendor.openblas })[native.device.kind](
    options
  )
end

return vendor
