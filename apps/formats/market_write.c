/* Printing and compressing are slower than a disk, so threads prepare pieces of the file side by
 * side. Each compressed piece is a gzip member, and members in a row are one gzip file. */

#include "formats/matrix_market.h"

#include "formats/decimal.h"
#include "formats/output_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

enum {
    THREADS = 8,
    PIECE_VALUES = 1 << 14,
    LONGEST_LINE = LONGEST_DECIMAL + 1,
    TEXT_SIZE = 128 + PIECE_VALUES * LONGEST_LINE, /* With room for the header. */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

struct job {
    struct dense_matrix matrix;
    size_t count;
    bool compressed;
};

struct piece {
    const struct job *job;
    size_t first, length;
    pthread_t thread;
    char text[TEXT_SIZE];
    Bytef member[2 * TEXT_SIZE];
};

static void print_piece(struct piece *piece)
{
    const struct dense_matrix *matrix = &piece->job->matrix;
    char *next = piece->text;
    if (!piece->first)
        next += sprintf(next, "%%%%MatrixMarket matrix array real general\n%d %d\n", matrix->rows,
                        matrix->columns);
    for (size_t i = piece->first; i < MIN(piece->first + PIECE_VALUES, piece->job->count); i++) {
        next = print_decimal(next, matrix->values[i]);
        *next++ = '\n';
    }
    piece->length = (size_t)(next - piece->text);
}

/* Digits hardly repeat, so a search for matches takes ten times as long and gains 2%. */
static void compress_piece(struct piece *piece)
{
    z_stream stream = {.next_in = (Bytef *)piece->text,
                       .avail_in = (uInt)piece->length,
                       .next_out = piece->member,
                       .avail_out = sizeof piece->member};
    const bool done = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                                   MAX_MEM_LEVEL, Z_HUFFMAN_ONLY) == Z_OK &&
                      deflate(&stream, Z_FINISH) == Z_STREAM_END;
    piece->length = done ? stream.total_out : 0;
    deflateEnd(&stream);
}

static void *prepare_piece(void *argument)
{
    struct piece *piece = argument;
    print_piece(piece);
    if (piece->job->compressed)
        compress_piece(piece);
    return nullptr;
}

/* These two return an errno. */
static int write_piece(FILE *stream, const struct piece *piece)
{
    if (!piece->length)
        return ENOMEM;
    const void *bytes = piece->job->compressed ? (const void *)piece->member : piece->text;
    return fwrite(bytes, piece->length, 1, stream) ? 0 : errno;
}

static int write_round(FILE *stream, const struct job *job, size_t first, struct piece *pieces)
{
    int started = 0, error;
    do {
        struct piece *piece = &pieces[started];
        piece->job = job;
        piece->first = first;
        error = pthread_create(&piece->thread, nullptr, prepare_piece, piece);
        first += PIECE_VALUES;
    } while (!error && ++started < THREADS && first < job->count);
    for (int i = 0; i < started; i++) {
        pthread_join(pieces[i].thread, nullptr);
        error = error ? error : write_piece(stream, &pieces[i]);
    }
    return error;
}

static bool write_array(FILE *stream, const void *content)
{
    const struct job *job = content;
    struct piece *pieces = malloc(THREADS * sizeof *pieces);
    int error = pieces ? 0 : ENOMEM;
    for (size_t first = 0; !error && (!first || first < job->count);
         first += THREADS * PIECE_VALUES)
        error = write_round(stream, job, first, pieces);
    free(pieces);
    errno = error;
    return !error;
}

void market_write_dense(const char *path, struct dense_matrix matrix)
{
    const char *extension = strrchr(path, '.');
    write_output(path, write_array,
                 &(struct job){matrix, (size_t)matrix.rows * (size_t)matrix.columns,
                               .compressed = extension && strcasecmp(extension, ".gz") == 0});
}
