// Files and folders. Paths that are returned are interned.
#pragma once

#include "base/base.h"

#define path_join(...) intern_take(g_build_filename(__VA_ARGS__, NULL))

const char *path_folder(const char *path);
const char *path_absolute(const char *path);
// With its links resolved, if it exists.
const char *path_real(const char *path);
bool path_exists(const char *path);
// Whether it is the folder or lies below it, going by their text.
bool path_is_within(const char *path, const char *folder);

// Whether it lies where the system's packages do.
bool path_is_of_system(const char *path);

// The files that this command has read for the user, which it must not replace or remove.
void input_remember(const char *path);
bool is_input(const char *path);
void inputs_forget(void);

// A place under $XDG_CACHE_HOME/perfsweep.
const char *cache_path(const char *name);

// Sets `error` from errno and returns false.
bool fail_errno(GError **error, const char *action, const char *path);

GBytes *file_read(const char *path, GError **error);
// A short file without the white space around it, interned; NULL if it cannot be read.
const char *file_read_line(const char *path);
// A user's text file, without its byte order mark. It must be UTF-8, and of at most 1 GiB. It is
// remembered as an input.
char *file_read_text(const char *path, GError **error);

// Readers see the old contents or the new, never a part. `size` may be -1 for text.
bool file_write(const char *path, const void *data, gssize size, GError **error);
// The same for a file in a folder. It frees the text.
bool file_save(const char *folder, const char *name, GString *text, GError **error);
// As file_write, and the contents have reached the disk on return.
bool file_write_durably(const char *path, const void *data, gssize size, GError **error);

bool folder_make(const char *path, GError **error);
// The names that were added to it or removed have reached the disk on return.
bool folder_sync(const char *path, GError **error);
// The names in a folder, sorted and interned; empty if it cannot be read.
GPtrArray *folder_list(const char *path);
// Removes those files of a folder whose names match the regular expression, and the folder if it is
// then empty.
void folder_remove_matching(const char *path, const char *pattern);
// Removes a file or a whole tree, following no links.
void path_remove(const char *path);

// A list of files is a text with a line for each, or NULL for none. These give its paths, interned.
GPtrArray *listed_files(const char *list);
void add_listed_files(GPtrArray *files, const char *list);

// Writes the built-in files of a folder of the source tree into `to`, and gives their paths. It
// writes nothing if one of them is there already.
GPtrArray *resources_extract(const char *from, const char *to, GError **error);
