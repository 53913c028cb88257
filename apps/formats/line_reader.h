/* Text files, plain or gzip, as lines of words and numbers. A bad one ends the program, with its
 * name and the line. Pipes are fine, as nothing is read twice. */
#pragma once

#include "failure.h"

struct line_reader {
    const char *path;
    size_t line; /* The latest that was read, from 1. At the end, one more than the file has. */

    struct chunk_reader *file;
    char *buffer, *next, *end;
    bool exhausted;
};

#define REFUSE_AT(path, line, format, ...) \
    fail(EXIT_USAGE, "%s:%zu: " format, path, (size_t)(line), ##__VA_ARGS__)
#define REFUSE_LINE(reader, ...) REFUSE_AT((reader)->path, (reader)->line, __VA_ARGS__)

struct line_reader open_lines(const char *path);
/* Only at the end of the file. */
void close_lines(struct line_reader *reader);

/* Splits the next line that has words before any `comment` character, and counts up to `most` of
 * them. They are valid until the next call. 0 is the end of the file. */
int read_words(struct line_reader *reader, char comment, char **words, int most);

/* A finite number, as C or Fortran writes it, correctly rounded. */
double parse_real(const struct line_reader *reader, char *word);

/* A whole number, which may be written as a real. `name` says what it is, for a message. `most` is
 * below 2^53. */
long parse_whole(const struct line_reader *reader, char *word, const char *name, long least,
                 long most);

/* Shortens and cleans a word in place, for a message. */
const char *printable(char *word);
