#include "support/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool yoke_blob_allocate(struct yoke_blob *blob, size_t size)
{
    *blob = (struct yoke_blob){calloc(size + 1, 1), size};
    return blob->data != nullptr;
}

bool yoke_blob_read(int file, struct yoke_blob *blob)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !yoke_blob_allocate(blob, (size_t)status.st_size))
        return false;
    if (pread(file, blob->data, blob->size, 0) == status.st_size)
        return true;
    free(blob->data);
    blob->data = nullptr;
    return false;
}

bool yoke_blob_read_path(const char *path, struct yoke_blob *blob)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool done = yoke_blob_read(file, blob);
    close(file);
    return done;
}

bool yoke_write_all(int file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

int yoke_memory_file(const void *data, size_t size)
{
    const int file = memfd_create("yoke", MFD_CLOEXEC);
    if (file < 0 || (yoke_write_all(file, data, size) && lseek(file, 0, SEEK_SET) == 0))
        return file;
    close(file);
    return -1;
}
