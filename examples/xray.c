/* An X-ray image of a steel rod, and the rod's attenuation coefficient fitted back from it by
 * gradient descent. Ends with 1 if the fit misses. */
#include <math.h>
#include <patchflow/transmission.h>
#include <stdio.h>

enum { PIXELS = 512, STEPS = 40 };

static const float true_coefficient = 0.29F; /* per mm */
static const pf_beam beam = {.kind = PF_BEAM_HOST_SCALAR, .value = 1e6F};

static pf_transmission *workspace;
static float *depth, *counts, *seed, *gradient; /* on the device */

/* The path of a pixel's ray through a rod of radius 5 mm, on a detector 16 mm wide. */
static float chord(int pixel)
{
    const float offset = 16 * ((float)pixel + 0.5F) / PIXELS - 8;
    return 2 * sqrtf(fmaxf(25 - offset * offset, 0));
}

static bool take_image(float coefficient, float image[PIXELS])
{
    float depths[PIXELS];
    for (int pixel = 0; pixel < PIXELS; pixel++)
        depths[pixel] = coefficient * chord(pixel);
    return !(pf_transmission_upload(workspace, PIXELS, depths, depth) ||
             pf_transmission_forward(workspace, PF_CHECKED, PIXELS, depth, &beam,
                                     &(pf_transmission_outputs){.counts = counts}) ||
             pf_transmission_download(workspace, PIXELS, counts, image));
}

/* One step down the Poisson loss, the sum of counts − measured × log(counts). */
static bool improve(float *coefficient, const float measured[PIXELS])
{
    float image[PIXELS];
    float slopes[PIXELS];
    if (!take_image(*coefficient, image))
        return false;
    for (int pixel = 0; pixel < PIXELS; pixel++)
        slopes[pixel] = 1 - measured[pixel] / image[pixel];
    if (pf_transmission_upload(workspace, PIXELS, slopes, seed) ||
        pf_transmission_gradient(workspace, PF_CHECKED, PIXELS, depth, &beam,
                                 &(pf_transmission_seeds){.counts = seed}, gradient, NULL) ||
        pf_transmission_download(workspace, PIXELS, gradient, slopes))
        return false;
    float slope = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++)
        slope += slopes[pixel] * chord(pixel);
    *coefficient -= 2e-10F * slope;
    return true;
}

int main(void)
{
    pf_device *device = NULL;
    float measured[PIXELS];
    float coefficient = 0.2F;
    bool fine = !(pf_device_open(&device, "auto") ||
                  pf_transmission_create(&workspace, device, PIXELS, NULL) ||
                  pf_transmission_allocate(workspace, PIXELS, &depth) ||
                  pf_transmission_allocate(workspace, PIXELS, &counts) ||
                  pf_transmission_allocate(workspace, PIXELS, &seed) ||
                  pf_transmission_allocate(workspace, PIXELS, &gradient)) &&
                take_image(true_coefficient, measured);
    for (int step = 0; fine && step < STEPS; step++)
        fine = improve(&coefficient, measured);
    if (fine)
        printf("%.0f counts behind the rod's centre; fitted %.5f per mm, true %.5f\n",
               (double)measured[PIXELS / 2], (double)coefficient, (double)true_coefficient);
    else
        fprintf(stderr, "%s\n", pf_last_error());
    pf_transmission_destroy(workspace);
    pf_device_destroy(device);
    return !fine || fabsf(coefficient - true_coefficient) > 1e-4F;
}
