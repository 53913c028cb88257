/* The disk cache, seen through the program. */

#include "support/shell.h"

#define RUN "YOKE_CACHE_DIR=cache YOKE_STATS=1 yoke hotspot --size 16 --steps 20 --out result"

TestSuite(cache, .init = need_backend);

static void expect_same_result(const char *setup, bool compiles)
{
    const struct outcome outcome = shell("%s " RUN " && cmp result first", setup);
    cr_assert_eq(outcome.status, 0, "%s: %s", setup, outcome.err);
    cr_assert_eq(!strstr(outcome.err, " 0 compilations"), compiles, "%s: %s", setup, outcome.err);
}

Test(cache, an_empty_damaged_or_unsafe_one_changes_no_result)
{
    cr_assert_eq(shell("for i in 1 2 3; do " RUN "$i & done; wait; cmp result1 result2 && "
                       "cmp result1 result3 && cp result1 first")
                     .status,
                 0);
    cr_assert_str_eq(shell("stat -c %%a cache").out, "700\n");
    expect_same_result("", false);
    expect_same_result(
        "for f in cache/*; do printf XXXX | dd of=$f bs=1 seek=3 conv=notrunc; done;", true);
    expect_same_result("truncate -s 5 cache/*;", true);
    expect_same_result("", false);
    expect_same_result("chmod 777 cache;", true);
}

Test(cache, it_is_keyed_by_options_and_compiler_and_serves_a_node_with_none)
{
    only_on("cpu");
    write_file("compiler", "#!/bin/sh\n[ $1 != --version ] || exec cat version\nexec cc \"$@\"\n");
    cr_assert_eq(
        shell("chmod +x compiler; echo 1 >version; YOKE_CC=./compiler " RUN " && cp result first")
            .status,
        0);
    expect_same_result("YOKE_CC=./compiler", false);
    expect_same_result("YOKE_CFLAGS=-DOTHER YOKE_CC=./compiler", true);
    expect_same_result("echo 2 >version; YOKE_CC=./compiler", true);
    expect_same_result("rm compiler; YOKE_CC=./compiler", false);
    expect_refusal(shell("YOKE_FMA=0 YOKE_CC=./compiler " RUN), 3, "name one in YOKE_CC");
}
