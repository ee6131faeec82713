// Gives this process its own copy of the libraries' code that it has run.
//
// A core's predictors go by the physical address of code too, and that can move a kernel's time by
// several percent. Every process would get the same pages of a library's file, and so the same
// luck: in both timings, and for as long as the file stays in memory.
#pragma once

// It is only a help, and does nothing where the system forbids it.
void make_code_private(void);
