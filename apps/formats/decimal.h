/* Doubles as text, through C++'s library, which is several times faster at that than C's. */
#pragma once

constexpr int LONGEST_DECIMAL = sizeof "-1.2345678901234567e-308" - 1;

/* Writes the fewest digits that read back as `value`, with no 0 after them, and returns their end.
 */
char *print_decimal(char text[LONGEST_DECIMAL], double value);

/* Returns false unless all of `word` is a decimal, with no plus sign first, that a double holds. */
bool read_decimal(const char *word, double *value);
