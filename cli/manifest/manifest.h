/* manifest.json: what made the results in a folder (docs/batch.md). */
#ifndef PF_CLI_MANIFEST_MANIFEST_H
#define PF_CLI_MANIFEST_MANIFEST_H

#include <jansson.h>
#include <patchflow/patchflow.h>

#define MANIFEST_FILE "manifest.json"

/* A list of names that ends with NULL. One that is NULL itself ends it early. */
#define MANIFEST_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *revision;      /* "" if unknown */
    const char *changed_files; /* a line each; NULL if unknown */
    const char *compiler;
    const char *type;
    const char *flags;
} build_facts;

/* Written by cmake/build_facts.cmake, and linked into the program alone. */
extern const build_facts this_build;

/* Notes the start of the program. The arguments must outlive every other call. */
void manifest_note_start(int argc, char **argv, const build_facts *build);

/* Writes FOLDER/manifest.json for a command that ends with `code`. `inputs` are paths, and
 * `outputs` are files or folders in FOLDER; missing ones are left out. Prints its error and returns
 * an exit code. */
int manifest_write(const char *folder, const pf_device *device, const char *const *inputs,
                   const char *const *outputs, int code);

/* The same in two parts, for a command that may be killed. manifest_create lists the launches that
 * FOLDER's manifest has under "earlier", and returns NULL if memory runs out. The other two accept
 * that, and borrow the manifest. */
json_t *manifest_create(const char *folder, const pf_device *device, const char *const *inputs);

/* Adds the files of the plan's bodies to the inputs. Takes the manifest over, as document_put does.
 */
json_t *manifest_add_bodies(json_t *manifest, const pf_plan *plan);
int manifest_save(json_t *manifest, const char *folder);
int manifest_finish(json_t *manifest, const char *folder, const pf_device *device,
                    const char *const *outputs, int code);

#endif
