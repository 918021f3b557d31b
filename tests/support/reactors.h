/* Laminar reactors without diffusion, where each streamline keeps to itself, so that the survival
 * at the outlet is a quadrature. Both assert that the simulation is within 2 % of it. */
#ifndef PF_TESTS_REACTORS_H
#define PF_TESTS_REACTORS_H

/* A channel this many cells high, lit through one wall. */
void check_lit_channel(int cells);

/* An annulus with this many cells across its gap, and a lamp on its axis. */
void check_annular_reactor(int cells);

#endif
