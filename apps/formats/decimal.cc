#include <charconv>

extern "C" {
#include "formats/decimal.h"
}

char *print_decimal(char text[LONGEST_DECIMAL], double value)
{
    return std::to_chars(text, text + LONGEST_DECIMAL, value).ptr;
}
