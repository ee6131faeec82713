// One thing that is ready to go into the device's queue: a kernel's launch, or a library's call.
//
// Make it with action_new_launch or action_new_call, enqueue it as often as you like, and free it.
// It keeps a copy of its arguments.
#pragma once

#include "launch/fault.h"

typedef struct Action Action;

typedef struct {
    unsigned count;
    const Parameter *parameters;
    const void *bytes;
    size_t size;
} Arguments;

// A number or an address, for a launch of one of the harness's own kernels.
typedef struct {
    ElementType type;
    union {
        void *pointer;
        double f64;
        uint64_t u64;
        uint32_t u32;
    } value;
} Argument;

// clang-format off
#define POINTER(address) {TYPE_POINTER, {.pointer = (address)}}
#define U64(number) {TYPE_U64, {.u64 = (number)}}
#define U32(number) {TYPE_U32, {.u32 = (number)}}
#define F64(number) {TYPE_F64, {.f64 = (number)}}
// clang-format on

enum { MOST_OWN_ARGUMENTS = 16 };

// The result lasts as long as both lists do.
Arguments arguments_of(const Argument *list, size_t count, Parameter room[MOST_OWN_ARGUMENTS]);
// The same, to the end of the block.
#define ARGUMENTS(...)                                                                             \
    arguments_of((const Argument[]){__VA_ARGS__},                                                  \
                 sizeof((const Argument[]){__VA_ARGS__}) / sizeof(Argument),                       \
                 (Parameter[MOST_OWN_ARGUMENTS]){0})

// Threads for `elements` items of work, in one of the harness's own kernels. Zero gives one thread.
LaunchShape shape_for_elements(const DeviceInfo *device, uint64_t elements);

Fault action_new_launch(const DeviceOps *ops, DeviceFunction function, LaunchShape shape,
                        Arguments arguments, Action **action);
// `path` is a shared object with the functions of <perfsweep/library.h>. `options` has a NUL after
// each NAME=VALUE.
Fault action_new_call(const DeviceOps *ops, const char *path, const char *options,
                      size_t options_size, Arguments arguments, Action **action);
void action_free(Action *action);

DeviceError action_enqueue(const DeviceOps *ops, Action *action);

// Where an argument's value lies, to change it between launches.
void *action_argument(Action *action, unsigned index);
// What a library says that it launches, and that it is. Empty if it does not say.
const char *action_kernel_name(Action *action);
const char *action_version(const Action *action);
