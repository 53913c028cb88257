#include "formats/chunk_reader.h"

#include "failure.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { ZLIB_BUFFER_SIZE = 1 << 16 };

struct chunk_reader {
    const char *path;
    gzFile file;
    pthread_t thread;
    int count, system_error;
    char chunk[CHUNK_SIZE];
};

static void *unpack(void *argument)
{
    struct chunk_reader *reader = argument;
    reader->count = gzread(reader->file, reader->chunk, CHUNK_SIZE);
    reader->system_error = errno;
    return nullptr;
}

static void read_ahead(struct chunk_reader *reader)
{
    const int error = pthread_create(&reader->thread, nullptr, unpack, reader);
    if (error)
        fail(EXIT_MACHINE, "cannot read %s: %s", reader->path, strerror(error));
}

struct chunk_reader *open_chunks(const char *path)
{
    struct chunk_reader *reader = zeroed_array(1, sizeof *reader);
    reader->path = path;
    if (!(reader->file = gzopen(path, "rbe")))
        fail(EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    gzbuffer(reader->file, ZLIB_BUFFER_SIZE);
    read_ahead(reader);
    return reader;
}

size_t read_chunk(struct chunk_reader *reader, char *to, const char **fault)
{
    pthread_join(reader->thread, nullptr);
    if (reader->count > 0) {
        const size_t size = (size_t)reader->count;
        memcpy(to, reader->chunk, size);
        read_ahead(reader);
        return size;
    }
    int error;
    gzerror(reader->file, &error);
    if (error == Z_ERRNO || error == Z_MEM_ERROR)
        fail(error == Z_ERRNO ? EXIT_USAGE : EXIT_MACHINE, "cannot read %s: %s", reader->path,
             strerror(reader->system_error));
    *fault = error == Z_OK          ? nullptr
             : error == Z_BUF_ERROR ? "the gzip data is cut short"
                                    : "the gzip data is damaged, here or further on";
    return 0;
}

void close_chunks(struct chunk_reader *reader)
{
    gzclose(reader->file);
    free(reader);
}
