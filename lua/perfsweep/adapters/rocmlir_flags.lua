-- rocmlir-gen's flags for each op's problems, as rocMLIR's own perfRunner passes them.

---Each gives the flags, or nil and why rocMLIR cannot run the problem.
---@type table<string, fun(c: perfsweep.Case, op: perfsweep.Operands): perfsweep.Words?, string?>
local flags = {}

---@param name string
---@param value boolean?
---@return string
local function switch(name, value)
  return ("-%s=%s"):format(name, value and "true" or "false")
end

function flags.gemm(c, op)
  if c.alpha ~= 1 or c.beta ~= 0 then
    return nil, "rocmlir-gen has no alpha or beta"
  end
  return {
    "-operation",
    "gemm",
    "-out_datatype",
    op.c.type,
    "-g",
    c.g,
    "-m",
    c.m,
    "-k",
    c.k,
    "-n",
    c.n,
    switch("transA", c.layout:sub(1, 1) == "T"),
    switch("transB", c.layout:sub(2, 2) == "T"),
  }
end

local OPERATIONS = { fwd = "conv", bwd = "conv_bwd_data", wrw = "conv_bwd_weight" }

function flags.conv(c, op)
  local size = op.size
  if c.out_dtype or (c.direction ~= "fwd" and (c.dtype == "i8" or c.dtype == "fp8")) then
    return nil,
      "rocMLIR's convolutions have their usual output type, and 8-bit ones go forward only"
  end
  return {
    "--operation",
    OPERATIONS[c.direction],
    "--fil_layout",
    (size.layouts.filter:gsub(".", { N = "K", H = "Y", W = "X" }):lower()),
    "--in_layout",
    size.layouts.input:lower(),
    "--out_layout",
    (size.layouts.output:gsub("C", "K"):lower()),
    "--batchsize",
    size.n,
    "--in_channels",
    size.c,
    "--in_h",
    size.h,
    "--in_w",
    size.w,
    "--out_channels",
    size.k,
    "--fil_h",
    size.y,
    "--fil_w",
    size.x,
    "--dilation_h",
    size.dilation_h,
    "--dilation_w",
    size.dilation_w,
    "--conv_stride_h",
    size.stride_h,
    "--conv_stride_w",
    size.stride_w,
    "--padding_h",
    size.pad_h,
    "--padding_w",
    size.pad_w,
    "--groupsize",
    size.g,
  }
end

function flags.attention(c, op)
  local size = op.size
  if c.dtype == "i8" or c.dtype == "fp8" or c.out_dtype or size.scale ~= 1 then
    return nil,
      "rocMLIR's 8-bit and scaled attention take further tensors, which the op does not have"
  end
  -- rocMLIR's K is head x sequence unless it is transposed.
  return {
    "-operation",
    "attention",
    "-g",
    size.g,
    "-seq_len_q",
    size.seq_q,
    "-seq_len_k",
    size.seq_k,
    "-num_heads_q",
    size.heads_q,
    "-num_heads_kv",
    size.heads_kv,
    "-head_dim_qk",
    size.dim_qk,
    "-head_dim_v",
    size.dim_v,
    switch("transQ", c.layout:sub(1, 1) == "T"),
    switch("transK", c.layout:sub(2, 2) == "N"),
    switch("transV", c.layout:sub(3, 3) == "T"),
    switch("transO", c.layout:sub(4, 4) == "T"),
    -- Left out when it is off, since older builds do not know it.
    c.causal and switch("causal", true) or nil,
  }
end

return flags
