/* Command-line options, as tables that both the parser and --help read. */
#pragma once

/* One of `flag`, `text`, `number` and `real` says where the value goes. */
struct app_option {
    const char *name, *placeholder, *help;
    bool *flag;
    const char **text;
    long *number, least, most;
    double *real; /* Any finite one. */
    char letter;  /* The short form, if there is one. */
};

/* The one argument without a name that an app may take. */
struct app_operand {
    const char *placeholder;
    const char **text;
};

extern struct common_options {
    const char *backend;
    bool json;
} common_options;

/* Reads from `least` to `most` whole numbers, parted as in `example`, and returns their count. */
int read_numbers(const char *option, const char *text, const char *example, int least, int most,
                 int *numbers);

/* Gives the index of `text` among `names`, which end at a NULL. */
int read_choice(const char *option, const char *text, const char *const *names);

struct app;

/* argv[0] is the app's name. Ends the program after --help, or a mistake. */
void read_options(const struct app *app, int argc, char **argv);
