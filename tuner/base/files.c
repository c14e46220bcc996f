#include "base/files.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool read_file(const char *path, Text *content, Error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = -1;
    char block[1 << 16];
    while (file >= 0 && (count = read(file, block, sizeof block)) > 0)
        text_add_bytes(content, block, (size_t)count);
    if (count < 0)
        error_set(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return count == 0;
}

// Returns an errno value, or 0.
static int write_whole(const char *path, int flags, const char *bytes, size_t count, bool durable) {
    int file = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (file < 0)
        return errno;
    int cause = 0;
    for (size_t done = 0; done < count && !cause;) {
        ssize_t written = write(file, bytes + done, count - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            cause = errno;
    }
    if (!cause && durable && fsync(file) != 0)
        cause = errno;
    if (close(file) != 0 && !cause)
        cause = errno;
    return cause;
}

static int replace_file(const char *path, const char *bytes, size_t count, bool durable) {
    // Random, because process ids repeat across the hosts that share a folder.
    uint64_t unique = (uint64_t)getpid();
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return errno;
    char *temporary = formatted("%s.%016" PRIx64 ".tmp", path, unique);
    int cause = write_whole(temporary, O_CREAT | O_EXCL, bytes, count, durable);
    // Some file systems have no permissions to keep, so that may fail.
    struct stat old;
    if (!cause && stat(path, &old) == 0)
        chmod(temporary, old.st_mode & ACCESSPERMS);
    if (!cause && rename(temporary, path) != 0)
        cause = errno;
    if (cause)
        unlink(temporary);
    free(temporary);
    return cause;
}

bool write_file(const char *path, const void *bytes, size_t count, bool durable, Error *error) {
    struct stat status;
    int cause = 0;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        cause = write_whole(path, 0, bytes, count, false);
    } else {
        char *target = realpath(path, NULL); // so that a symbolic link stays one
        cause = replace_file(target ? target : path, bytes, count, durable);
        free(target);
    }
    if (!cause)
        return true;
    bool bad_path = cause == ENOENT || cause == EISDIR || cause == ENOTDIR;
    return fail(error, bad_path ? EXIT_USAGE : EXIT_MACHINE, "cannot write %s: %s", path,
                strerror(cause));
}

bool make_folders(const char *path, Error *error) {
    char *partial = formatted("%s/", path);
    bool ok = true;
    for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            ok = fail(error, EXIT_MACHINE, "cannot create %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    free(partial);
    return ok;
}

bool list_folder(const char *folder, const char *suffix, Strings *paths, Error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return fail(error, EXIT_USAGE, "cannot list %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (name[0] != '.' && ends_with(name, suffix))
            *APPEND(paths->items, paths->count) = formatted("%s/%s", folder, name);
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_beside(const char *file, const char *path) {
    int folder_length = path[0] == '/' ? 0 : (int)(file_name(file) - file);
    return formatted("%.*s%s", folder_length, file, path);
}

char *installed_path(const char *path) {
    char *prefix = realpath("/proc/self/exe", NULL);
    for (int level = 0; prefix && level < 2; level++) {
        char *slash = strrchr(prefix, '/');
        if (slash)
            *slash = '\0';
    }
    char *whole = formatted("%s/%s", prefix ? prefix : ".", path);
    free(prefix);
    return whole;
}
