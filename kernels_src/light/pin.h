/* Keeps a device address in registers. The GPU's compiler would else derive it again for each
 * access. */
#ifndef PF_KERNELS_LIGHT_PIN_H
#define PF_KERNELS_LIGHT_PIN_H

#ifdef __CUDACC_RTC__
#define PF_PIN(pointer)                                                                            \
    do {                                                                                           \
        asm("" : "+l"(pointer));                                                                   \
        __builtin_assume(__isGlobal(pointer));                                                     \
    } while (0)
#else
#define PF_PIN(pointer) (void)0
#endif

#endif
