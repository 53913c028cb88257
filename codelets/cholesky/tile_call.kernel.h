/* What the tile kernels, their overrides and the host agree on. Each kernel takes one struct
 * yoke_tile_call, and tiles by columns whose shapes give the sizes.
 *
 *   yoke_potrf(a, info)   a = its factor. If `info` is 0 and a pivot fails, it becomes `first` plus
 *                         the order of the minor.
 *   yoke_trsm(t, b)       b = op(t)⁻¹·b, or b·op(t)⁻¹ if `on_right`; t is triangular
 *   yoke_syrk(a, c)       c -= op(a)·op(a)ᵀ, in c's triangle alone
 *   yoke_gemm(a, b, c)    c -= op(a)·op(b)
 */
#pragma once

struct yoke_tile_call {
    int upper;
    int transposed[2]; /* What op() does to the first tile, and to the second. */
    int on_right;
    int first;
};
