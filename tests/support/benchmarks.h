/* The cylinder in a channel of Schäfer and Turek (1996), on three levels. Each call runs a case and
 * returns its relative errors against the converged values. */
#ifndef PF_TESTS_BENCHMARKS_H
#define PF_TESTS_BENCHMARKS_H

#include "tests/support/flows.h"

typedef struct {
    double drag, lift, pressure_drop, strouhal;
} benchmark_errors;

/* `across` is the finest level's cells per diameter: 40 or 80. */
benchmark_errors steady_cylinder(int across);   /* 2D-1; no Strouhal number */
benchmark_errors shedding_cylinder(int across); /* 2D-2; peak values, and no pressure drop */
benchmark_errors cylinder_in_duct(int across);  /* 3D-1Z; no Strouhal number */

#endif
