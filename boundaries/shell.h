/* The cells around a body's surface, for a patch. */
#ifndef PF_BOUNDARIES_SHELL_H
#define PF_BOUNDARIES_SHELL_H

#include "boundaries/solids.h"
#include "levels/cellset.h"

/* Cells of size `cell` whose centres lie within `distance` of the surface on the fluid's side, and
 * just enough on both sides to hold the surface whole. Lengths are level-0 cells. */
typedef struct {
    const pf_solid *solid;
    double distance;
    double cell;
    int dimensions;
    const int32_t *size; /* of the domain, in those cells */
} pf_shell;

/* A box in the domain that holds the shell. It may be empty. */
pf_box pf_shell_bounds(const pf_shell *shell);

/* Appends the shell's runs. The caller normalizes the set. */
pf_status pf_shell_append(pf_cellset *set, const pf_shell *shell);

/* Its part for a mesh. `depths` is the range of the signed distance that the shell takes up. */
pf_status pf_mesh_shell_append(pf_cellset *set, const pf_shell *shell, pf_interval depths);

#endif
