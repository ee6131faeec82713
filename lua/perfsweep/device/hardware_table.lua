-- What is known of each architecture and card. docs/timing.md names the sources.
local MIB = 1 << 20

---@class perfsweep.Architecture
---@field features string Words with spaces between.
---@field rates table<string, number> Dense FLOPs per clock per CU or SM, by input type.
---@field wave_size integer
---@field shared_bytes integer The most that one block can have.
---@field residency? perfsweep.Residency
---@field cus_per_unit? integer CUs in each unit that the runtime counts. HIP counts RDNA's WGPs.
---@field flush_bytes? integer Where twice the reported L2 is not right.
---@field empty_kernel_ns? number What the vendor's profiler gives for an empty kernel.

---What one CU or SM can keep resident.
---@class perfsweep.Residency
---@field waves integer
---@field registers integer For one lane of one of its four SIMDs.
---@field granule integer Registers are given out in multiples of it.
---@field blocks? integer
---@field reserved_bytes? integer Shared memory that each block takes beyond what it asks for.

---@class perfsweep.Card
---@field chip string
---@field name string A Lua pattern for the device's name.
---@field cus integer Of one device: an MI250 is two.
---@field mhz number
---@field gbytes_per_s number
---@field vector_mhz? number The clock of f32 and f64, where it differs.
---@field rates? table<string, number> Where the product, not the architecture, decides.

---@class perfsweep.InstructionGroup
---@field types string Input types, with spaces between.
---@field shapes string MxNxK, or MxNxKxBLOCKS, with spaces between.
---@field needs string A feature.
---@field dropped_by? string A feature of the architectures that no longer have it.

local CDNA = { wave_size = 64, shared_bytes = 64 << 10 }
local RDNA = { wave_size = 32, shared_bytes = 64 << 10, cus_per_unit = 2 }
local NVIDIA = { wave_size = 32 }
local CDNA2_RESIDENCY = { waves = 32, registers = 512, granule = 8 }

---@param waves integer
---@param blocks integer
---@return perfsweep.Residency
local function sm_residency(waves, blocks)
  return { waves = waves, blocks = blocks, registers = 512, granule = 8, reserved_bytes = 1024 }
end

---@param base table
---@param own table
---@return perfsweep.Architecture
local function like(base, own)
  return setmetatable(own, { __index = base })
end

return {
  -- The flush must outgrow the Infinity Cache, which the runtime does not report.
  ---@type table<string, perfsweep.Architecture>
  architectures = {
    gfx908 = like(CDNA, {
      features = "mfma",
      residency = { waves = 40, registers = 256, granule = 4 },
      rates = { f64 = 64, f32 = 256, f16 = 1024, bf16 = 512, i8 = 1024 },
    }),
    gfx90a = like(CDNA, {
      features = "mfma cdna2",
      residency = CDNA2_RESIDENCY,
      rates = { f64 = 256, f32 = 256, f16 = 1024, bf16 = 1024, i8 = 1024 },
    }),
    gfx942 = like(CDNA, {
      features = "mfma cdna2 cdna3 fp8_fnuz",
      residency = CDNA2_RESIDENCY,
      rates = { f64 = 256, f32 = 256, tf32 = 1024, f16 = 2048, bf16 = 2048, fp8 = 4096, i8 = 4096 },
      flush_bytes = 512 * MIB,
    }),
    gfx950 = like(CDNA, {
      features = "mfma cdna2 cdna3 cdna4 fp8_ocp",
      residency = CDNA2_RESIDENCY,
      rates = {
        f64 = 128,
        f32 = 256,
        f16 = 4096,
        bf16 = 4096,
        fp8 = 8192,
        i8 = 8192,
        fp6 = 16384,
        fp4 = 16384,
      },
      shared_bytes = 160 << 10,
      flush_bytes = 512 * MIB,
    }),
    gfx1100 = like(RDNA, {
      features = "wmma",
      rates = { f32 = 256, f16 = 512, bf16 = 512, i8 = 512 },
      flush_bytes = 192 * MIB,
    }),
    gfx1201 = like(RDNA, {
      features = "wmma rdna4 fp8_ocp",
      rates = { f32 = 256, f16 = 1024, bf16 = 1024, fp8 = 2048, i8 = 2048 },
      flush_bytes = 128 * MIB,
    }),
    sm_80 = like(NVIDIA, {
      features = "mma",
      rates = { f64 = 128, f32 = 128, tf32 = 1024, f16 = 2048, bf16 = 2048, i8 = 4096 },
      residency = sm_residency(64, 32),
      shared_bytes = 163 << 10,
    }),
    sm_86 = like(NVIDIA, {
      features = "mma",
      rates = {},
      residency = sm_residency(48, 16),
      shared_bytes = 99 << 10,
    }),
    sm_89 = like(NVIDIA, {
      features = "mma mma_fp8 fp8_ocp",
      rates = { f64 = 4, f32 = 256 },
      residency = sm_residency(48, 24),
      shared_bytes = 99 << 10,
    }),
    sm_90 = like(NVIDIA, {
      features = "mma mma_fp8 wgmma fp8_ocp",
      rates = { f64 = 256, f32 = 256, tf32 = 2048, f16 = 4096, bf16 = 4096, fp8 = 8192, i8 = 8192 },
      residency = sm_residency(64, 32),
      shared_bytes = 227 << 10,
      -- Reading its 50 MiB L2 once over leaves kernels as slow as reading five times that does.
      flush_bytes = 50 * MIB,
      empty_kernel_ns = 860,
    }),
  },

  ---@type perfsweep.Card[]
  cards = {
    { chip = "gfx908", name = "", cus = 120, mhz = 1502, gbytes_per_s = 1228 },
    { chip = "gfx90a", name = "", cus = 104, mhz = 1700, gbytes_per_s = 1600 }, -- MI210, MI250
    { chip = "gfx90a", name = "", cus = 110, mhz = 1700, gbytes_per_s = 1600 }, -- MI250X
    { chip = "gfx942", name = "MI300A", cus = 228, mhz = 2100, gbytes_per_s = 5300 },
    { chip = "gfx942", name = "MI300X", cus = 304, mhz = 2100, gbytes_per_s = 5300 },
    { chip = "gfx942", name = "MI325X", cus = 304, mhz = 2100, gbytes_per_s = 6000 },
    { chip = "gfx950", name = "MI350X", cus = 256, mhz = 2200, gbytes_per_s = 8000 },
    { chip = "gfx950", name = "MI355X", cus = 256, mhz = 2400, gbytes_per_s = 8000 },
    { chip = "gfx1100", name = "7900 XTX", cus = 96, mhz = 2500, gbytes_per_s = 960 },
    { chip = "gfx1100", name = "7900 XT$", cus = 84, mhz = 2400, gbytes_per_s = 800 },
    { chip = "gfx1100", name = "W7900", cus = 96, mhz = 2495, gbytes_per_s = 860 },
    { chip = "gfx1201", name = "9070 XT", cus = 64, mhz = 2970, gbytes_per_s = 640 },
    { chip = "gfx1201", name = "9070$", cus = 56, mhz = 2520, gbytes_per_s = 640 },
    { chip = "gfx1201", name = "R9700", cus = 64, mhz = 2920, gbytes_per_s = 640 },
    { chip = "sm_80", name = "A100%-SXM4%-80GB", cus = 108, mhz = 1410, gbytes_per_s = 2039 },
    { chip = "sm_80", name = "A100%-SXM4%-40GB", cus = 108, mhz = 1410, gbytes_per_s = 1555 },
    {
      chip = "sm_89",
      name = "RTX 4090$",
      cus = 128,
      mhz = 2520,
      gbytes_per_s = 1008,
      rates = { tf32 = 256, f16 = 512, bf16 = 512, fp8 = 1024, i8 = 2048 },
    },
    {
      chip = "sm_89",
      name = "L40S",
      cus = 142,
      mhz = 2520,
      gbytes_per_s = 864,
      rates = { tf32 = 512, f16 = 1024, bf16 = 1024, fp8 = 2048, i8 = 2048 },
    },
    {
      chip = "sm_90",
      name = "H100 80GB HBM3",
      cus = 132,
      mhz = 1830,
      vector_mhz = 1980,
      gbytes_per_s = 3350,
    },
    {
      chip = "sm_90",
      name = "H100 PCIe",
      cus = 114,
      mhz = 1620,
      vector_mhz = 1755,
      gbytes_per_s = 2000,
    },
    {
      chip = "sm_90",
      name = " H200$",
      cus = 132,
      mhz = 1830,
      vector_mhz = 1980,
      gbytes_per_s = 4800,
    },
  },

  ---@type perfsweep.InstructionGroup[]
  instructions = {
    { needs = "mfma", types = "f32", shapes = "32x32x2 16x16x4 32x32x1x2 16x16x1x4 4x4x1x16" },
    { needs = "mfma", types = "f16", shapes = "32x32x8 16x16x16 32x32x4x2 16x16x4x4 4x4x4x16" },
    { needs = "mfma", types = "i8", shapes = "32x32x4x2 16x16x4x4 4x4x4x16" },
    { needs = "mfma", types = "i8", shapes = "32x32x8 16x16x16", dropped_by = "cdna3" },
    {
      needs = "mfma",
      types = "bf16",
      shapes = "32x32x4 16x16x8 32x32x2x2 16x16x2x4 4x4x2x16",
      dropped_by = "cdna3",
    },
    { needs = "cdna2", types = "f64", shapes = "16x16x4 4x4x4x4" },
    { needs = "cdna2", types = "bf16", shapes = "32x32x8 16x16x16 32x32x4x2 16x16x4x4 4x4x4x16" },
    { needs = "cdna3", types = "tf32", shapes = "32x32x4 16x16x8", dropped_by = "cdna4" },
    { needs = "cdna3", types = "i8 fp8", shapes = "32x32x16 16x16x32" },
    { needs = "cdna4", types = "f16 bf16", shapes = "32x32x16 16x16x32" },
    { needs = "cdna4", types = "i8", shapes = "32x32x32 16x16x64" },
    { needs = "cdna4", types = "fp8 fp6 fp4", shapes = "32x32x64 16x16x128" },
    { needs = "wmma", types = "f16 bf16 i8 i4", shapes = "16x16x16" },
    { needs = "rdna4", types = "fp8", shapes = "16x16x16" },
    { needs = "rdna4", types = "i4", shapes = "16x16x32" },
    { needs = "mma", types = "f64", shapes = "8x8x4" },
    { needs = "mma", types = "tf32", shapes = "16x8x4 16x8x8" },
    { needs = "mma", types = "f16 bf16", shapes = "16x8x8 16x8x16" },
    { needs = "mma", types = "i8", shapes = "8x8x16 16x8x16 16x8x32" },
    { needs = "mma_fp8", types = "fp8", shapes = "16x8x32" },
    -- wgmma also has wider forms, up to n = 256.
    { needs = "wgmma", types = "tf32", shapes = "64x8x8" },
    { needs = "wgmma", types = "f16 bf16", shapes = "64x8x16" },
    { needs = "wgmma", types = "i8 fp8", shapes = "64x8x32" },
  },
}
