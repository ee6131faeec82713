-- The vendors' GEMM libraries, through the `library` backend. Each can be a suite's yardstick.
local arguments = require("perfsweep.kernel.arguments")
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local library = require("perfsweep.backends.library")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local vendor = {}

-- What NVIDIA advises for Hopper, and what hipblaslt-bench gives. With less, a library leaves out
-- algorithms.
local WORKSPACE_BYTES = { cuda = 32 << 20, hip = 128 << 20 }

---@param name string
---@param kind string The device that it runs on.
---@param file string
---@param find_flags fun(): string[]
---@return perfsweep.Backend
local function gemm_library(name, kind, file, find_flags)
  local place = mistake.here()
  local wrapper = library.builtin("kernels/" .. file, find_flags)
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

-- Below an install's own folder. The last of each is that of a build tree.
local HEADER_FOLDERS =
  { "include", "include/openblas", "include/x86_64-linux-gnu", "include/aarch64-linux-gnu", "." }
local LIBRARY_FOLDERS = { "lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "." }

---@class perfsweep.VendorInstall
---@field variable string That names its folder.
---@field default string
---@field header string
---@field library string As -l takes it.

---@param home string
---@param folders string[]
---@param file string
---@return string? folder
local function folder_with(home, folders, file)
  for _, folder in ipairs(folders) do
    if select(2, native.resolve(("%s/%s/%s"):format(home, folder, file))) then
      return (native.resolve(home .. "/" .. folder))
    end
  end
  return nil
end

---@param options? {path?: string}
---@param install perfsweep.VendorInstall
---@return fun(): string[] find_flags
local function flags_finder(options, install)
  local place = mistake.here()
  check.options(place, "the library's options", options or {}, { path = "string" })
  local path = (options or {}).path
  local chosen = path ~= "" and path or os.getenv(install.variable)
  chosen = chosen ~= "" and chosen or nil
  return function()
    local home, file = native.resolve(chosen or install.default), "lib" .. install.library .. ".so"
    local headers = folder_with(home, HEADER_FOLDERS, install.header)
    local libraries = folder_with(home, LIBRARY_FOLDERS, file)
    -- The compiler would take the system's in their place.
    if chosen and not (headers and libraries) then
      local lacking = headers and file or install.header
      mistake.raise(place, "%s has no %s; give the folder that holds its include/ and lib/", home, lacking)
    end
    local flags = { headers and "-I" .. headers or nil }
    if libraries then
      tables.extend(flags, { "-L" .. libraries, "-Wl,-rpath," .. libraries })
    end
    -- With this, LD_LIBRARY_PATH cannot lead to another copy than the one that was asked for.
    flags[#flags + 1] = path and path ~= "" and "-Wl,--disable-new-dtags" or nil
    return tables.extend(flags, { "-l" .. install.library })
  end
end

---A config named `algorithm` picks one of the heuristic's candidates, from 0.
---@param options? {path?: string} The CUDA toolkit.
---@return perfsweep.Backend
function vendor.cublaslt(options)
  local install =
    { variable = "CUDA_PATH", default = "/usr/local/cuda", header = "cublasLt.h", library = "cublasLt" }
  return gemm_library("cuBLASLt", "cuda", "blas_lt.cpp", flags_finder(options, install))
end

---@param options? {path?: string} ROCm, or another install of hipBLASLt.
---@return perfsweep.Backend
function vendor.hipblaslt(options)
  local install =
    { variable = "ROCM_PATH", default = "/opt/rocm", header = "hipblaslt/hipblaslt.h", library = "hipblaslt" }
  local find_flags = flags_finder(options, install)
  return gemm_library("hipBLASLt", "hip", "blas_lt.cpp", function()
    local flags = tables.extend({ "-DUSE_HIPBLASLT", "-D__HIP_PLATFORM_AMD__" }, find_flags())
    local rocm = folder_with(os.getenv(install.variable) or install.default, HEADER_FOLDERS, "hip")
    flags[#flags + 1] = rocm and "-I" .. rocm
    return flags
  end)
end

---It uses one thread, unless a config named `threads` says otherwise.
---@param options? {path?: string} Where it is installed, if not with the system.
---@return perfsweep.Backend
function vendor.openblas(options)
  local install = { variable = "OPENBLAS_PATH", default = "/usr", header = "cblas.h", library = "openblas" }
  return gemm_library("OpenBLAS", "cpu", "openblas.c", flags_finder(options, install))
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
