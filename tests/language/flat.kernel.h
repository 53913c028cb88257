#include "particle.h"

#include <math.h>

YOKE_KERNEL(tag_points, YOKE_INOUT(int, cells), YOKE_SHAPE(cells), YOKE_VALUE(int, shift))
{
    YOKE_FOR_3D(x, y, z)
        YOKE_AT_3D(cells, x + shift, y, z) += 1 + (YOKE_NEXT(x) - YOKE_PREVIOUS(x)) +
                                              3 * (YOKE_NEXT(y) - YOKE_PREVIOUS(y)) +
                                              9 * (YOKE_NEXT(z) - YOKE_PREVIOUS(z));
}

YOKE_KERNEL(laplace, YOKE_IN(int, in), YOKE_SHAPE(in), YOKE_OUT(int, out), YOKE_SHAPE(out))
{
    YOKE_FOR_2D(x, y)
        YOKE_AT(out, x - 1, y - 1) = YOKE_AT(in, x - 1, y) + YOKE_AT(in, x + 1, y) +
                                     YOKE_AT(in, x, y - 1) + YOKE_AT(in, x, y + 1) +
                                     1000 * YOKE_SHAPE_OF(out).nx;
}

YOKE_CONSTANT double drag[3] = {0.5, 0.25, 0.125};

static inline void push(YOKE_GLOBAL struct particle *particle, const struct field *field)
{
    for (int axis = 0; axis < 2; axis++)
        particle->position[axis] +=
            (float)(field->strength * drag[particle->kind]) * field->along[axis];
}

YOKE_KERNEL(move_particles, YOKE_VALUE(char, mark), YOKE_INOUT(struct particle, particles),
            YOKE_VALUE(struct field, field), YOKE_COST(6 * nx, 48 * nx))
{
    YOKE_FOR(i) {
        push(&particles[i], &field);
        particles[i].charge += mark;
    }
}

YOKE_KERNEL(use_mathematics, YOKE_IN(double, in), YOKE_OUT(double, wide), YOKE_OUT(float, narrow))
{
    YOKE_FOR(i) {
        const double x = in[i];
        const float f = (float)x;
        wide[i] = sqrt(x) + exp(-x) * sin(M_PI * x) + pow(x, 1.5) + fmax(log(x), erf(x)) +
                  floor(x) + abs(1 - i);
        narrow[i] = sqrtf(f) + expf(-f) * cosf(f) + powf(f, 2) + fabsf(tanhf(-f)) + max(f, 1) +
                    (f < FLT_MAX) + (float)(sqrt(i * i) * fmin(f, 0.0) + pow(2, i) - pow(f, 0.0));
    }
}

YOKE_KERNEL(multiply_sparse, YOKE_IN(int, starts), YOKE_IN(int, columns), YOKE_IN(int, x),
            YOKE_OUT(int, y))
{
    YOKE_FOR(row) {
        int sum = 0;
        YOKE_LOOP(k, starts[row], starts[row + 1])
            sum += YOKE_GATHER(x, columns[k]);
        y[row] = sum;
    }
}

YOKE_KERNEL(use_atomics, YOKE_INOUT(int, ints), YOKE_INOUT(float, floats),
            YOKE_INOUT(double, doubles))
{
    YOKE_FOR(i) {
        yoke_atomic_add_int(&ints[0], i);
        yoke_atomic_min_int(&ints[1], -i);
        yoke_atomic_max_int(&ints[2], i);
        if (yoke_atomic_cas_int(&ints[3], 0, 1) == 0)
            yoke_atomic_add_int(&ints[4], 1);
        yoke_atomic_add_float(&floats[i % 2], 1);
        yoke_atomic_add_double(&doubles[0], 0.5);
    }
}

YOKE_KERNEL(multiply_add, YOKE_INOUT(float, x))
{
    YOKE_FOR(i)
        x[0] = x[0] * x[1] + x[2];
}

YOKE_KERNEL(greet, YOKE_IN(int, x))
{
    YOKE_FOR(i)
        printf("element %d is %d\n", i, x[i]);
}

enum { LINE_BEFORE_THE_BRANCH = __LINE__ };
#if 0
#include "typed.h"
#endif

#include <language/built.h>

YOKE_KERNEL(report_build, YOKE_OUT(int, out))
{
    out[0] = __LINE__ - LINE_BEFORE_THE_BRANCH;
    out[1] = FROM_AN_OPTION;
    out[2] = FROM_A_HEADER;
}

static inline double sign(double x)
{
    return x < 0 ? -1 : 1;
}

YOKE_KERNEL(use_idioms, YOKE_INOUT(double, v), YOKE_VALUE(unsigned long long, seed),
            YOKE_VALUE(bool, local), YOKE_VALUE(size_t, new))
{
    YOKE_FOR(i) {
        __typeof__(v[0]) first = v[0];
        v[0] = v[1];
        v[1] = first;
        v[2] = (double)(seed * 0x2545F4914F6CDD1DULL >> 11);
        v[3] = sign(-v[0]) * (double)(lround(tanh(100 + i)) + local + (long)new);
    }
}
