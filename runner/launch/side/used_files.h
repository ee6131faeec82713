// What the code in a side's process has used beside its buffers. That decides what a baseline must
// keep to replay it.
//
// Call used_files_start before that code is loaded. Each list has a line for each absolute path,
// and lasts until the next call of the same function.
#pragma once

#include <stdbool.h>

void used_files_start(void);

const char *used_libraries(void);
// Those that it has opened through libc to read, and never to write.
const char *used_data_files(void);
bool has_run_programs(void);
