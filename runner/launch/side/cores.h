// Puts a side's threads on their cores at the start of its turn.
//
// Call cores_ignore_this_thread from a thread that is not the kernel's, and cores_take before each
// sample, from the thread that launches.
#pragma once

void cores_ignore_this_thread(void);

// The caller moves to `core`, so that the sides take their turns on one. Each other thread moves to
// a core after it: threads that go on after a stop often share one, and there a thread that spins
// keeps its partner waiting for milliseconds. A thread's own choice of cores stays in force.
void cores_take(int core);
