/* Running programs as a user would. */
#pragma once

#include "support/fixture.h"

#include <jansson.h>

struct outcome {
    int status;
    const char *out, *err; /* Valid until the next command. */
};

/* Runs a shell command in the scratch folder, with the built programs on the PATH. */
[[gnu::format(printf, 1, 2)]] struct outcome shell(const char *format, ...);

/* Asserts an exit status, and some words on the standard error. */
void expect_refusal(struct outcome outcome, int status, const char *words);

/* Asserts a quiet success, and reads a number from the JSON object that it printed. */
double number_in(struct outcome outcome, const char *key);

void write_file(const char *name, const char *text);
char *read_file(const char *name); /* For the caller to free(). */

/* Skips the test unless the backend has a device. */
void need_backend(void);
/* Links the Rodinia folder of YOKE_TEST_DATA into the scratch folder, or skips the test. */
void need_rodinia(void);
