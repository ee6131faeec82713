// The files that each side's cases use: what their builds read, and what they run, load and read.
// Two sides that shared a file which should be each one's own would be compared with themselves.
//
// Call check_prepare_steps first, check_case_files and check_tool_files after a case's check, and
// check_sides_are_apart once both sides have run. The journal keeps files_new_to_side, so that a
// resumed run can check its finished cases too.
#pragma once

#include "plan/sweep.h"

// Fails if a revision's `prepare` step has read a file of the working tree.
bool check_prepare_steps(const Sweep *sweep, GError **error);

// Only sides that are built in two trees, or by two `prepare` steps, can mistake each other's
// files.
bool are_files_checked(const Sweep *sweep, SideName side);

// Absolute paths, interned, in an array that the caller frees.
GPtrArray *files_of_case(const Sweep *sweep, const PlannedCase *planned, const CheckReply *reply);

// Those that the side has not used yet, interned, with a newline after each; NULL for none.
const char *files_new_to_side(Sweep *sweep, SideName name, GPtrArray *files);

// Adds them to the side's. Fails if a revision has used a file of the working tree, or if the
// other side's `prepare` step wrote one of them.
bool check_case_files(Sweep *sweep, SideName side, GPtrArray *files, GError **error);

// Fails if the other side's `prepare` step wrote a file that a tool goes on to run or read. Where
// it may have, this runs the tool once more, so hold the slot.
bool check_tool_files(Sweep *sweep, SideName side, const DeviceSlot *slot, const Kernel *kernel,
                      GError **error);

// Under --against-set, both `prepare` steps run in one folder. Fails if the sides use the same
// files.
bool check_sides_are_apart(const Sweep *sweep, GError **error);

// Call it when a run has failed. If that was for a file that a revision's `prepare` wrote outside
// its tree, this runs the working tree's step again, and adds to the error whose build the file
// holds.
void restore_shared_output(Sweep *sweep, GError **error);
