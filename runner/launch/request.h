// What the worker asks of a Launcher, which is its own or that of a side's process.
//
// Handles and addresses in a reply mean something only to the launcher that gave them. Between
// processes, a message travels as its struct and then its parts.
#pragma once

#include "launch/action.h"

typedef enum {
    TASK_MAP,      // gives the address of the worker's memory
    TASK_ALLOCATE, // gives the address of memory of its own
    TASK_LAUNCH,   // gives an Action
    TASK_CALL,     // gives an Action, the kernel's name and the library's version
    TASK_RUN,      // enqueues the actions, and waits for them
    TASK_CLEAR,    // frees all that the tasks above have given
    // Only of a side's process:
    TASK_ATTACH, // its first task
    TASK_SAMPLE, // gives a reading
    TASK_FILES,  // gives the libraries that it has loaded, and the other files that it has read
} Task;

typedef struct {
    const void *data;
    size_t size;
} Part;

enum { PARTS = 4 };

typedef struct {
    union {
        Part parts[PARTS];
        struct {
            Part path;   // of the code; for a sample, of the harness's own kernels
            Part names;  // the entry, a library's options, or the path of the binding
            Part list;   // Parameter, or Action pointers; to attach, the DeviceInfo
            Part values; // of the arguments
        };
    };
    Task task;
    size_t offset, bytes; // of the code within its file, of memory, or of the cache's flush
    SharedMemory memory;
    LaunchShape shape;
    unsigned copy;    // of the code
    bool is_support;  // the code is the harness's own
    unsigned untimed; // of a sample's actions
    int warm_ups;     // launches before the sample
    int index;        // of the device; for a sample, of the cpu's core
} Request;

typedef struct {
    union {
        Part parts[PARTS];
        struct {
            Part message;
            Part kernel_name, version;
        };
        struct {
            Part unused;
            Part libraries, files; // a line for each
        };
    };
    FaultKind fault;
    void *handle;
    double reading_ns, waited_s;
    bool runs_programs;
} Reply;

// With its NUL.
Part part_of_text(const char *text);

// `message` is a Request or a Reply. Both give false once the other end has gone.
bool message_send(int channel, const void *message, size_t size);
// Its parts last until the next call.
bool message_receive(int channel, void *message, size_t size);
