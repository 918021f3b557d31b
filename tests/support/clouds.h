/* A Gaussian cloud that a uniform stream carries across patch edges. */
#ifndef PF_TESTS_CLOUDS_H
#define PF_TESTS_CLOUDS_H

/* The relative L2 error with this many level-0 cells a side. Both assert that the total is kept. */
double cloud_error_in_2d(int cells, double diffusivity);
double cloud_error_in_3d(int cells);

/* For errors at one cell and at half of it: the order is 1.7 or better. */
void assert_cloud_order(double coarse, double fine);

#endif
