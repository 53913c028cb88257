/* OpenCL's `long` has 64 bits. Its compilers give `long long` 128, so that a hash or a random
 * number generator with ULL constants would silently give other values. */

#include "opencl/opencl.h"

#include <ctype.h>

static char *end_of_word(char *text)
{
    while (isalnum((unsigned char)*text) || *text == '_')
        text++;
    return text;
}

/* An apostrophe in a // comment is taken for a quote, which does no harm within its line. */
static char *end_of_quote(char *text)
{
    const char quote = *text++;
    while (*text && *text != quote && *text != '\n')
        text += text[0] == '\\' && text[1] ? 2 : 1;
    return text + (*text == quote);
}

static void shorten_suffix(char *number, char *end)
{
    for (; number + 1 < end; number++)
        if (strncasecmp(number, "ll", 2) == 0) {
            memmove(number, number + 1, (size_t)(end - number - 1));
            end[-1] = ' ';
        }
}

void yoke_opencl_narrow_long_longs(char *text)
{
    bool follows_long = false;
    while (*text) {
        char *end = end_of_word(text);
        if (end > text) {
            const bool is_long = end - text == 4 && strncmp(text, "long", 4) == 0;
            if (is_long && follows_long)
                memset(text, ' ', 4);
            if (isdigit((unsigned char)*text))
                shorten_suffix(text, end);
            follows_long = is_long;
        } else if (strncmp(text, "/*", 2) == 0 && (end = strstr(text + 2, "*/"))) {
            end += 2;
        } else {
            end = *text == '"' || *text == '\'' ? end_of_quote(text) : text + 1;
            follows_long &= *text == ' ' || *text == '\t';
        }
        text = end;
    }
}
