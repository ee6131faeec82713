// Which files in a run's folder perfsweep wrote. The folder may be a project's own, so nothing else
// in it is ever replaced or removed.
#pragma once

#include "base/json.h"

// The paths, within the folder, of an earlier run's files, without its manifest and its tuning
// tables. The journal comes first. Fails if a file that a run would overwrite is not perfsweep's,
// or is an input of this command. `manifest` is NULL where the folder has none.
GPtrArray *own_files(const char *folder, json_object *manifest, GError **error);

// Whether the folder's shards/ is that of a Slurm job.
bool has_own_shards(const char *folder);

// Whether a split page may write its files.
bool has_own_split_files(const char *folder);

// Tuning tables outlive their run, since suites read them and people edit them. Only `tune`
// replaces them, and only while they are as it wrote them.
enum { TUNING_TABLES = 3 };
extern const char *const TUNING_TABLE_NAMES[TUNING_TABLES];
bool tuning_tables_check(const char *folder, GError **error);
// In the order of their names. A table whose text is NULL is removed.
bool tuning_tables_save(const char *folder, const char *const texts[TUNING_TABLES], GError **error);
// Format 1 kept no record of its tables. This makes one, before that run is replaced.
void tuning_tables_adopt(const char *folder, json_object *manifest);
