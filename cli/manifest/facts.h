/* The parts of a manifest that describe the machine and the files. NULL if memory runs out. */
#ifndef PF_CLI_MANIFEST_FACTS_H
#define PF_CLI_MANIFEST_FACTS_H

#include <jansson.h>
#include <patchflow/patchflow.h>

json_t *facts_of_system(void);
json_t *facts_of_cpu(void);
json_t *facts_of_slurm(void);
json_t *facts_of_device(const pf_device *device);
json_t *facts_of_kernel_cache(const pf_device *device);

/* These give {path, bytes, sha256}, or a list of them. */
json_t *digest_of_program(void);
json_t *digest_of_kernel_source(void);
json_t *digests_of_inputs(const char *const *paths);

/* Files, and the files in folders, by their paths from FOLDER. Those that no longer fit a budget of
 * `most_bytes` are not read, and their sha256 is null. */
json_t *digests_of_outputs(const char *folder, const char *const *names, uint64_t most_bytes);

#endif
