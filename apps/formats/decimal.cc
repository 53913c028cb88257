#include <charconv>
#include <cstring>

extern "C" {
#include "formats/decimal.h"
}

char *print_decimal(char text[LONGEST_DECIMAL], double value)
{
    return std::to_chars(text, text + LONGEST_DECIMAL, value).ptr;
}

bool read_decimal(const char *word, double *value)
{
    const char *end = word + std::strlen(word);
    return std::from_chars(word, end, *value) == std::from_chars_result{end, std::errc{}};
}
