/* C has no way to print a double that is both short and fast, and C++ has. */
#pragma once

constexpr int LONGEST_DECIMAL = sizeof "-1.2345678901234567e-308" - 1;

/* Writes the fewest digits that read back as `value`, with no 0 after them, and returns their end.
 */
char *print_decimal(char text[LONGEST_DECIMAL], double value);
