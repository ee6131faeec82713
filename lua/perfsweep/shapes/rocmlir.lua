-- rocMLIR's config lines, which are also the keys of its tuning database.
local SYNTAX = require("perfsweep.shapes.rocmlir_syntax")
local tables = require("perfsweep.base.tables")

local rocmlir = {}

local BOOLEANS = { ["true"] = true, ["1"] = true, ["false"] = false, ["0"] = false }

---@type fun(syntax: perfsweep.LineSyntax): table<string, perfsweep.LineFlag>
local flags_by_name = tables.memoised(function(syntax)
  local by_name = {}
  for _, flag in ipairs(syntax.flags) do
    by_name[flag[1]] = flag
  end
  return by_name
end)

---Lines do not name their op, but each has flags of its own.
---@param line string
---@return string
function rocmlir.op_of(line)
  ---The plain search spares most lines the pattern.
  ---@param flag string
  local function has(flag)
    return line:find(flag, 1, true) and (" " .. line):find("%s%-?%" .. flag .. "%f[^%w]")
  end
  return has("-gemmO") and "a fused op"
    or has("-seq_len") and "attention"
    or has("-H") and "conv"
    or "gemm"
end

---@param syntax perfsweep.LineSyntax
---@param values table<string, any>
---@return string
local function line_of(syntax, values)
  local words = { values.command }
  for _, flag in ipairs(syntax.flags) do
    if not flag.unwritten then
      local value = values[flag[2]]
      if value == nil then
        value = flag.default or flag.only or false
      end
      words[#words + 1] = flag[1]
      words[#words + 1] = tostring(value)
    end
  end
  return table.concat(words, " ")
end

---The canonical line of a problem; nil if rocMLIR has none for it.
---@param op string
---@param c perfsweep.Case
---@return string?
function rocmlir.format(op, c)
  local values = SYNTAX[op] and SYNTAX[op].values(c)
  return values and line_of(SYNTAX[op], values)
end

---A text that is equal for problems that mean the same; nil if rocMLIR has no line for it.
---@param op string
---@param c perfsweep.Case
---@return string?
function rocmlir.meaning(op, c)
  local syntax = SYNTAX[op]
  local values = syntax and syntax.values(c)
  if values and syntax.respell then
    syntax.respell(values)
  end
  return values and line_of(syntax, values)
end

---@param flag perfsweep.LineFlag
---@param word string?
---@param refuse perfsweep.Refuse
---@return perfsweep.Value
local function value_of(flag, word, refuse)
  if not word or word:find("^%-%a") then
    refuse("%s has no value", flag[1])
  end
  ---@cast word -nil
  if flag.kind == "boolean" then
    local value = BOOLEANS[word:lower()]
    if value == nil then
      refuse("%s is '%s'; write true or false", flag[1], word)
    end
    return value == true
  elseif flag.kind == "word" then
    return word:lower()
  end
  return math.tointeger(tonumber(word)) or refuse("%s is '%s', not a whole number", flag[1], word)
end

---@param op string
---@param line string
---@param refuse perfsweep.Refuse
---@return table<string, any> given
---@return string? unmet What the line asks for that the op cannot do.
local function read_flags(op, line, refuse)
  local syntax, given, words = SYNTAX[op], {}, line:gmatch("%S+")
  local by_name = flags_by_name(syntax)
  for word in words do
    local name, joined = word, ""
    if not by_name[word] then
      name, joined = word:match("^%-?(%-[^=]+)=?(.*)$")
    end
    local flag = by_name[name]
    if flag then
      local value = value_of(flag, joined ~= "" and joined or words(), refuse)
      if flag.only ~= nil and value ~= flag.only then
        return given, ("%s %s"):format(name, value)
      end
      given[flag[2]] = value
    elseif not name and (next(given) or not syntax.commands) then
      refuse("'%s' is not a flag of %s", word, op)
    elseif name or not syntax.commands[word] then
      return given, word
    else
      given.command = word
    end
  end
  return given
end

---The problems of each combination of the absent flags' values.
---@param syntax perfsweep.LineSyntax
---@param absent perfsweep.LineFlag[]
---@param index integer
---@param given table<string, any>
---@param refuse perfsweep.Refuse
---@return perfsweep.Case[]
local function sweep(syntax, absent, index, given, refuse)
  local flag = absent[index]
  if not flag then
    return syntax.problems(given, refuse)
  end
  local problems = {}
  for _, value in ipairs(flag.sweep) do
    given[flag[2]], given.swept[flag[2]] = value, true
    tables.extend(problems, sweep(syntax, absent, index + 1, given, refuse))
  end
  return problems
end

---The problems that a line stands for: an absent flag often means "sweep it".
---@param line string
---@param op string
---@param refuse perfsweep.Refuse
---@return perfsweep.Case[] problems
---@return string? unmet What the line asks for that the op cannot do. There are then no problems.
function rocmlir.parse(line, op, refuse)
  local syntax = SYNTAX[op] or refuse("perfsweep has no op for this line, which is of %s", op)
  local given, unmet = read_flags(op, line, refuse)
  if unmet then
    return {}, unmet
  end
  local absent = {}
  for _, flag in ipairs(syntax.flags) do
    if given[flag[2]] == nil and flag.only == nil then
      if flag.sweep then
        absent[#absent + 1] = flag
      elseif flag.default == nil then
        refuse("a line for %s needs %s", op, flag[1])
      end
      given[flag[2]] = flag.default
    end
  end
  given.swept = {}
  return sweep(syntax, absent, 1, given, refuse)
end

return rocmlir
