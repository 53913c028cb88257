/* The Allen-Cahn equation: a mixture parts into two phases, +1 and -1, whose borders then shrink.
 * The 9-point Laplacian keeps the borders round. */

YOKE_STAGE(separate, YOKE_BOX(2, 1), YOKE_FIELD_INOUT(double, u), YOKE_VALUE(double, dt))
{
    const double sides =
        YOKE_NEAR(u, -1, 0) + YOKE_NEAR(u, 1, 0) + YOKE_NEAR(u, 0, -1) + YOKE_NEAR(u, 0, 1);
    const double corners =
        YOKE_NEAR(u, -1, -1) + YOKE_NEAR(u, 1, -1) + YOKE_NEAR(u, -1, 1) + YOKE_NEAR(u, 1, 1);
    const double laplacian = (4 * sides + corners - 20 * u) * (1.0 / 6);
    YOKE_NEW(u) = u + dt * (laplacian + u - u * u * u);
}
