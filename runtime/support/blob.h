/* Bytes on the heap, and in files. */
#pragma once

#include <stddef.h>

/* `data` is from malloc(), and has a zero after its `size` bytes. */
struct yoke_blob {
    char *data;
    size_t size;
};

/* Each of these sets errno when it fails. */
bool yoke_blob_allocate(struct yoke_blob *blob, size_t size);
bool yoke_blob_read(int file, struct yoke_blob *blob);
bool yoke_blob_read_path(const char *path, struct yoke_blob *blob);
bool yoke_write_all(int file, const void *data, size_t size);

/* An anonymous file that holds these bytes, or -1. */
int yoke_memory_file(const void *data, size_t size);
