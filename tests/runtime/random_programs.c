/* Seeded random programs, against the same steps taken in order on plain arrays. */

#include "support/integers.h"

#include <pthread.h>
#include <stdio.h>

enum { VECTORS = 6, ACTIONS = 150, THREADS = 3 };

struct vector {
    starpu_data_handle_t handle;
    unsigned memory[N], expected[N];
    /* A task that writes or reads it waits, at some remove, for the acquire that is held. */
    bool write_is_stuck, read_is_stuck;
};

struct program {
    unsigned seed, additions;
    struct vector vectors[VECTORS], constant, *held;
    starpu_data_handle_t counter; /* Shared by all threads, as the constant is. */
    char fault[256];
};

enum kind { FILL, CHURN, MIRROR, BLEND, ABSORB, PLAIN_ABSORB, CODELET_ABSORB, KINDS };

struct step {
    enum kind kind;
    struct vector *a, *b, *out;
};

static int pick(struct program *program, int count)
{
    return rand_r(&program->seed) / 16 % count;
}

static void check(struct program *program, bool holds, const char *what)
{
    if (!holds && !*program->fault)
        snprintf(program->fault, sizeof program->fault, "%s (%s)", what, yoke_last_error());
}

static void enrol(struct vector *vector)
{
    starpu_vector_data_register(&vector->handle, STARPU_MAIN_RAM, (uintptr_t)vector->memory, N,
                                sizeof(unsigned));
}

static struct step pick_step(struct program *program)
{
    const int out = pick(program, VECTORS);
    struct vector *inputs[2];
    for (int i = 0; i < 2; i++) {
        const int other = pick(program, VECTORS);
        inputs[i] = other == out ? &program->constant : &program->vectors[other];
    }
    const enum kind kind = (enum kind)pick(program, pick(program, 4) ? PLAIN_ABSORB : KINDS);
    return (struct step){kind, kind >= MIRROR ? inputs[0] : nullptr,
                         kind == BLEND ? inputs[1] : nullptr, &program->vectors[out]};
}

static int submit(struct step step, unsigned value)
{
    starpu_data_handle_t out = step.out->handle;
    const unsigned count = N;
    struct starpu_codelet *codelet;
    switch (step.kind) {
    case FILL:
        return yoke_task_insert(&fill, YOKE_RANGE(N), STARPU_W, out, YOKE_ARG(value), 0);
    case CHURN:
        return yoke_task_insert(&churn, YOKE_RANGE(N), STARPU_RW, out, YOKE_ARG(value), 0);
    case MIRROR:
        return yoke_task_insert(&mirror, YOKE_RANGE(N), STARPU_R, step.a->handle, STARPU_W, out,
                                YOKE_ARG(count), 0);
    case BLEND:
        return yoke_task_insert(&blend, YOKE_RANGE(N), STARPU_R, step.a->handle, STARPU_R,
                                step.b->handle, STARPU_W, out, 0);
    case ABSORB:
        return yoke_task_insert(&absorb, YOKE_RANGE(N), STARPU_R, step.a->handle, STARPU_RW, out,
                                0);
    case PLAIN_ABSORB:
        return starpu_task_insert(&plain_absorb, STARPU_R, step.a->handle, STARPU_RW, out, 0);
    default:
        return yoke_kernel_codelet(&absorb, &codelet) ||
               starpu_task_insert(codelet, YOKE_RANGE(N), STARPU_R, step.a->handle, STARPU_RW, out,
                                  0);
    }
}

static void take(struct program *program, struct step step)
{
    const unsigned value = (unsigned)pick(program, 1000);
    check(program, submit(step, value) == 0, "an insert failed");
    unsigned *out = step.out->expected;
    for (unsigned i = 0; i < N; i++)
        out[i] = step.kind == FILL     ? value + i
                 : step.kind == CHURN  ? 3 * out[i] + value
                 : step.kind == MIRROR ? step.a->expected[N - 1 - i] + 1
                 : step.kind == BLEND  ? 5 * step.a->expected[i] + step.b->expected[i]
                                       : 7 * out[i] + step.a->expected[i];

    if (step.out->write_is_stuck || step.out->read_is_stuck || (step.a && step.a->write_is_stuck) ||
        (step.b && step.b->write_is_stuck)) {
        step.out->write_is_stuck = true;
        (step.a ? step.a : step.out)->read_is_stuck = true;
        (step.b ? step.b : step.out)->read_is_stuck = true;
    }
}

static void run_loop(struct program *program)
{
    struct step body[4];
    const int length = 1 + pick(program, COUNT_OF(body));
    for (int i = 0; i < length; i++)
        body[i] = pick_step(program);
    for (int i = 0, end = pick(program, 25 * length); i < end; i++)
        take(program, body[i % length]);
}

static void compare(struct program *program, const struct vector *vector)
{
    check(program, memcmp(vector->memory, vector->expected, sizeof vector->memory) == 0,
          "a vector is wrong");
}

static void let_go(struct program *program)
{
    if (program->held)
        starpu_data_release(program->held->handle);
    program->held = nullptr;
    for (int i = 0; i < VECTORS; i++)
        program->vectors[i].write_is_stuck = program->vectors[i].read_is_stuck = false;
}

/* Whatever StarPU would let through, Yoke must too. */
static void visit(struct program *program, struct vector *vector)
{
    const bool writes = pick(program, 2);
    if (vector == program->held || vector->write_is_stuck || (writes && vector->read_is_stuck))
        return;
    check(program, starpu_data_acquire(vector->handle, writes ? STARPU_RW : STARPU_R) == 0,
          "an acquire failed");
    compare(program, vector);
    if (writes)
        vector->memory[0] = vector->expected[0] = program->seed;
    if (program->held || pick(program, 2)) {
        starpu_data_release(vector->handle);
    } else {
        program->held = vector;
        *(writes ? &vector->write_is_stuck : &vector->read_is_stuck) = true;
    }
}

static void work_on_pieces(struct program *program, struct vector *vector, bool planned)
{
    struct starpu_data_filter filter = {.filter_func = starpu_vector_filter_block, .nchildren = 2};
    starpu_data_handle_t halves[2];
    if (planned) {
        starpu_data_partition_plan(vector->handle, &filter, halves);
    } else {
        starpu_data_partition(vector->handle, &filter);
        for (unsigned i = 0; i < 2; i++)
            halves[i] = starpu_data_get_child(vector->handle, i);
    }
    for (unsigned step = 0, end = (unsigned)pick(program, 30); step < end; step++) {
        check(program,
              !yoke_task_insert(&churn, YOKE_RANGE(N / 2), STARPU_RW, halves[step % 2],
                                YOKE_ARG(step), 0),
              "an insert on a piece failed");
        for (unsigned i = step % 2 * N / 2; i < (step % 2 + 1) * N / 2; i++)
            vector->expected[i] = 3 * vector->expected[i] + step;
    }
    if (planned)
        starpu_data_partition_clean(vector->handle, 2, halves);
    else
        starpu_data_unpartition(vector->handle, STARPU_MAIN_RAM);
}

static void reshape(struct program *program, struct vector *vector)
{
    let_go(program);
    switch (pick(program, 5)) {
    case 0:
        starpu_data_unregister(vector->handle);
        compare(program, vector);
        enrol(vector);
        break;
    case 1:
        starpu_data_invalidate_submit(vector->handle);
        take(program, (struct step){FILL, .out = vector});
        break;
    case 2:
        check(program, yoke_wait() == YOKE_OK, "a kernel failed");
        break;
    default:
        work_on_pieces(program, vector, pick(program, 2));
    }
}

static void *run_program(void *argument)
{
    struct program *program = argument;
    const unsigned one = 1;
    for (int i = 0; i < VECTORS; i++)
        enrol(&program->vectors[i]);
    for (int action = 0; action < ACTIONS; action++) {
        struct vector *vector = &program->vectors[pick(program, VECTORS)];
        const int choice = pick(program, 10);
        if (choice < 3)
            run_loop(program);
        else if (choice < 5)
            take(program, pick_step(program));
        else if (choice < 8)
            visit(program, vector);
        else if (choice < 9)
            reshape(program, vector);
        else
            program->additions += !yoke_task_insert(&add, YOKE_RANGE(N), STARPU_RW,
                                                    program->counter, YOKE_ARG(one), 0);
    }
    let_go(program);
    for (int i = 0; i < VECTORS; i++) {
        starpu_data_unregister(program->vectors[i].handle);
        compare(program, &program->vectors[i]);
    }
    return nullptr;
}

static void run_together(unsigned seed, int count)
{
    static struct program programs[THREADS];
    pthread_t threads[THREADS];
    starpu_data_handle_t counter = new_integers(), zeros = new_integers();
    for (int i = 0; i < count; i++) {
        programs[i] = (struct program){
            .seed = THREADS * seed + (unsigned)i, .constant.handle = zeros, .counter = counter};
        cr_assert_eq(pthread_create(&threads[i], nullptr, run_program, &programs[i]), 0);
    }
    unsigned additions = 0;
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], nullptr);
        cr_assert(!*programs[i].fault, "seed %u: %s", seed, programs[i].fault);
        additions += programs[i].additions;
    }
    cr_assert_eq(first_of(counter), additions, "seed %u", seed);
}

/* YOKE_TEST_SEED picks other programs. */
static void run_seeds(unsigned seeds)
{
    const char *asked = getenv("YOKE_TEST_SEED");
    const unsigned first = asked ? (unsigned)atoi(asked) : 1;
    for (unsigned seed = first; seed < first + seeds; seed++)
        run_together(seed, seed % 2 ? 1 : THREADS);
}

static void run_under(const char *scheduler, int batch, unsigned seeds)
{
    start_with((struct yoke_options){.scheduler = scheduler, .batch = batch});
    run_seeds(seeds);
}

TestSuite(random_programs, .fini = stop);

Test(random_programs, yoke)
{
    run_under("yoke", 0, 12);
}

Test(random_programs, graph_batch_with_small_batches)
{
    run_under("graph-batch", 4, 12);
}

Test(random_programs, greedy)
{
    run_under("greedy", 0, 2);
}

Test(random_programs, yoke_on_four_devices)
{
    start_on_four_devices((struct yoke_options){0});
    run_seeds(2);
}

Test(random_programs, greedy_on_four_devices_and_the_cores)
{
    static const char *const rules[] = {GREEDY_RULES};
    for (int i = 0; i < COUNT_OF(rules); i++) {
        start_greedy_everywhere(rules[i], 0);
        run_seeds(i ? 1 : 2);
        stop();
    }
}

Test(random_programs, lws)
{
    run_under("lws", 0, 2);
}

Test(random_programs, eager)
{
    run_under("eager", 0, 2);
}

Test(random_programs, dmda)
{
    run_under("dmda", 0, 2);
}
