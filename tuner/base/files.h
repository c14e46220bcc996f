// Whole files, folders and the places where gfxtune is installed.
#ifndef GFXTUNE_BASE_FILES_H
#define GFXTUNE_BASE_FILES_H

#include "base/text.h"

// Appends the file to `content`. Failure is EXIT_USAGE: the files that we read are input.
bool read_file(const char *path, Text *content, Error *error);
// Readers see the old file or the new one, never a part. A device or pipe is written in place.
bool write_file(const char *path, const void *bytes, size_t count, bool durable, Error *error);
bool make_folders(const char *path, Error *error);
// The paths in a folder that end with `suffix`, sorted, less hidden files.
bool list_folder(const char *folder, const char *suffix, Strings *paths, Error *error);
bool file_exists(const char *path);
bool same_file(const char *one, const char *other);

const char *file_name(const char *path);
// The results below are the caller's to free.
// `path` as seen from the folder of `file`.
char *path_beside(const char *file, const char *path);
// `path` under the prefix that holds bin/gfxtune. A build tree has the same shape.
char *installed_path(const char *path);

#endif
