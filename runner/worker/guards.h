// Notices writes that miss a buffer, or that hit an input or the expected outputs.
//
// Arm the guards, run kernels, and inspect them.
#pragma once

#include "worker/buffers.h"

typedef struct Guards Guards;

Guards *guards_new(Buffers *buffers, GError **error);

// Gives the inputs their seeded contents unless they have them, and sets the guards around the
// program's buffers. `for_group` leaves room for the workspaces of every kernel that shares them.
bool guards_arm(Guards *guards, const Program *program, bool for_group, GError **error);
// Fails the case as wrong, naming the buffer.
bool guards_inspect(Guards *guards, const Program *program, GError **error);

// Call it once the expected outputs are written.
bool guards_seal_expected(Guards *guards, const Program *program, GError **error);
// Fails with an error that ends the worker if they have changed, since anything else may have too.
bool guards_inspect_expected(Guards *guards, const Program *program, GError **error);
