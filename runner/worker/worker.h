// The process that owns a device. execute/worker_client.c is the other end.
#pragma once

#include "base/fields.h"

#define WORKER_ROLE "--serve-device"

extern const Field TIMER_FIELDS[], STOP_RULE_FIELDS[], CHECK_FIELDS[];

G_NORETURN void worker_main(void);
