#include "formats/line_reader.h"

#include "formats/chunk_reader.h"
#include "formats/decimal.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT = 1 << 20, LONGEST_QUOTE = 40, EXACT_DIGITS = 15 };

static const char byte_order_mark[] = "\xEF\xBB\xBF", no_break_space[] = "\xC2\xA0";

struct line_reader open_lines(const char *path)
{
    struct chunk_reader *file = open_chunks(path);
    char *buffer = zeroed_array(LINE_LIMIT + CHUNK_SIZE + 1, 1);
    return (struct line_reader){path, .file = file, buffer, buffer, buffer};
}

void close_lines(struct line_reader *reader)
{
    close_chunks(reader->file);
    free(reader->buffer);
}

/* Text copied from a web page has these, and no editor shows them. */
static void blank_no_break_spaces(char *text)
{
    while ((text = strstr(text, no_break_space)))
        memset(text, ' ', strlen(no_break_space));
}

/* Moves the unfinished line to the front, and reads more behind it. */
static void refill(struct line_reader *reader)
{
    const size_t kept = (size_t)(reader->end - reader->next);
    reader->next = memmove(reader->buffer, reader->next, kept);
    const char *fault = nullptr;
    const size_t count = read_chunk(reader->file, reader->buffer + kept, &fault);
    if (fault)
        REFUSE_LINE(reader, "%s", fault);
    reader->exhausted = !count;
    reader->end = reader->buffer + kept + count;
    *reader->end = '\0';
    blank_no_break_spaces(reader->buffer);
}

/* A line ends at LF, CRLF or CR. NULL is the end of the file. */
static char *read_line(struct line_reader *reader)
{
    reader->line++;
    for (;; refill(reader)) {
        char *line = reader->next, *stop = line + strcspn(line, "\r\n");
        if (stop < reader->end && !*stop)
            REFUSE_LINE(reader, "this is not UTF-8 text; unpack it, or save it as plain text");
        if (stop - line >= LINE_LIMIT)
            REFUSE_LINE(reader, "a line must be shorter than %d bytes", LINE_LIMIT);
        /* A CR at the buffer's end may be half of a CRLF. */
        if (stop + 1 >= reader->end && !reader->exhausted)
            continue;
        if (line == reader->end)
            return nullptr;
        reader->next = stop + (*stop != '\0') + (*stop == '\r' && stop[1] == '\n');
        *stop = '\0';
        return line;
    }
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static int split(char *text, char comment, char **words, int most)
{
    *strchrnul(text, comment) = '\0';
    int count = 0;
    for (; count < most; count++) {
        while (is_blank(*text))
            text++;
        if (!*text)
            break;
        words[count] = text;
        text += strcspn(text, " \t");
        if (*text)
            *text++ = '\0';
    }
    return count;
}

int read_words(struct line_reader *reader, char comment, char **words, int most)
{
    int count = 0;
    for (char *line; !count && (line = read_line(reader));) {
        if (reader->line == 1 && strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
            line += strlen(byte_order_mark);
        count = split(line, comment, words, most);
    }
    return count;
}

const char *printable(char *word)
{
    if (strlen(word) > LONGEST_QUOTE)
        memcpy(word + LONGEST_QUOTE - 3, "...", 4);
    for (char *letter = word; *letter; letter++)
        *letter = isprint((unsigned char)*letter) ? *letter : '?';
    return word;
}

/* Such as +1, Fortran's 1.5D+02, or 1e-400. */
static double parse_unusual(const struct line_reader *reader, char *word)
{
    char *end;
    double value = strtod(word, &end);
    if (*end == 'D' || *end == 'd') {
        char *exponent = end;
        const char letter = *exponent;
        *exponent = 'e';
        value = strtod(word, &end);
        *exponent = letter;
    }
    if (*end) {
        const char *advice =
            strpbrk(word, ",;") ? "; write a decimal point, and spaces between numbers" : "";
        REFUSE_LINE(reader, "'%s' is not a number%s", printable(word), advice);
    }
    return value;
}

double parse_real(const struct line_reader *reader, char *word)
{
    double value;
    if (!read_decimal(word, &value))
        value = parse_unusual(reader, word);
    if (!isfinite(value))
        REFUSE_LINE(reader, "'%s' is not a finite number", printable(word));
    return value;
}

long parse_whole(const struct line_reader *reader, char *word, const char *name, long least,
                 long most)
{
    long whole = 0;
    int digits = 0;
    for (; digits < EXACT_DIGITS && word[digits] >= '0' && word[digits] <= '9'; digits++)
        whole = 10 * whole + (word[digits] - '0');
    const double value = word[digits] ? parse_real(reader, word) : (double)whole;
    if (value < (double)least || value > (double)most || value != (double)(long)value)
        REFUSE_LINE(reader, "the %s must be a whole number from %ld to %ld, not %s", name, least,
                    most, printable(word));
    return (long)value;
}
