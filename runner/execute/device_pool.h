// Shares a list of jobs among the devices, a thread for each.
#pragma once

#include "plan/sweep.h"

typedef bool (*StationJob)(const Station *station, void *item, void *context, GError **error);

// `stations` is an array of Station. Each takes the next item when it is free. After an error no
// further item is started.
bool crew_share(GArray *stations, GPtrArray *items, StationJob job, void *context, GError **error);

// An empty list of items for each station.
GPtrArray *crew_lists_new(GArray *stations);
// Lists the item for the station that timed the result.
void crew_list_for(GPtrArray *lists, GArray *stations, const Result *result, void *item);
// Each station does all of its own list.
bool crew_assign(GArray *stations, GPtrArray *lists, StationJob job, void *context, GError **error);
