// Code as text, by the vendor's or LLVM's tools.
#pragma once

#include "base/base.h"

// The instructions without their addresses and encodings, so that two listings can be compared.
// It fails, naming the tool, if none that reads this code is installed. The text is kept.
const char *disassemble(const char *path, const char *arch, GError **error);
// Starts that in the background, since nvdisasm takes 0.4 s for even the smallest file.
void disassemble_ahead(const char *path, const char *arch);

// "4 × v_mfma_f32_16x16x16_f16", with commas between; "none" if there is none.
const char *matrix_instructions_in(const char *listing);

// A unified diff.
char *listing_diff(const char *before, const char *after, GError **error);
