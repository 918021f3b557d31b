/* The text of every kernels_src/ header and .cu file, for NVRTC. cmake/embed_sources.cmake writes
 * the definitions at build time. */
#ifndef PF_KERNELS_SOURCES_H
#define PF_KERNELS_SOURCES_H

extern const int pf_source_count;

/* Paths from the repository root, as an #include spells them, in sorted order. */
extern const char *const pf_source_names[];

/* The bytes of each named file, ending in NUL. */
extern const char *const pf_source_texts[];

#endif
