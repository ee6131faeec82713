---@meta perfsweep.native
-- What the runner gives the Lua side. This file only describes it.

---@class perfsweep.Device
---@field kind "hip"|"cuda"|"cpu"
---@field gpu boolean
---@field arch string Such as "gfx942:sramecc+:xnack-", "sm_90" or "x86_64".
---@field chip string The architecture without its suffixes.
---@field name? string Absent under --arch.
---@field compute_units integer
---@field wave_size integer
---@field clock_mhz integer
---@field cache_bytes integer
---@field shared_bytes integer The most shared memory that one block can have.

---@class perfsweep.native
---@field device perfsweep.Device
---@field parameters table<string, string> From --set.
---@field fixed_columns string The tables' own columns, with spaces between.
---@field reserved_names string Those of them that no value may take.
---@field file string The suite's file, as the user named it.
---@field shapes_file? string From --shapes.
---@field folder string Its folder, as an absolute path.
---@field working_folder string Where perfsweep was started.
---@field checkout? string For a suite from a git revision: the top of the user's checkout,
---@field tree? string and the top of the revision's.
---@field suite_home? string For such a suite outside the checkout: the folder that it was copied from.
---@field is_borrowed boolean It is the working tree's suite, in a revision that lacks it.
---@field survey? {note_path: fun(path: string), note_word: fun(word: string)} When it is loaded only to learn what it names.
---@field environment string[] NAME=VALUE, where a revision's suite needs another value than ours.
local native = {}

---@param word string
---@param known string[]
---@return string advice The nearest known word, or all of them.
function native.suggest(word, known) end

---@param value perfsweep.Value
---@return string text The value as it stands in a case's id.
function native.value_text(value) end

---@param path string Relative to the suite's folder.
---@return string absolute
---@return boolean exists
function native.resolve(path) end

---@param path string Absolute. It is not led into a revision's tree.
---@return boolean
function native.exists(path) end

---@param path string Absolute.
---@return string path For a suite from a git revision, one in the working tree leads into the revision's.
function native.in_own_tree(path) end

---@param text string
---@return string text With each absolute path in it led in the same way.
function native.text_in_own_tree(text) end

---Keeps the run from replacing a file that the suite reads.
---@param path string
function native.note_input(path) end

---Tells the time limit that the suite is not stuck, as reading a long file is not.
function native.note_progress() end

---Raises an error that names the file and the line if it is not CSV.
---@param path string
---@return {line: integer, [integer]: string|false}[] rows The header too. An absent cell is false.
function native.read_csv(path) end

---Raises an error if it is not UTF-8.
---@param path string
---@return string
function native.read_text(path) end

---Scalars are strings, and each mapping has its `line`.
---@param path string
---@return table
function native.read_yaml(path) end

---Raises an error if the command fails.
---@param command string[]
---@return string stdout
function native.run(command) end

return native
