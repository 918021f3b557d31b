/* The boxes in which a field file holds each level's cells. */
#ifndef PF_IO_FIELDS_LAYOUT_H
#define PF_IO_FIELDS_LAYOUT_H

#include "engine/fields/reader.h"

/* VTK hides a coarse cell only if finer boxes fill it. So where a file shows one layer of cells, in
 * 2D or in a slice, each level repeats its layer through the thickness of a level-0 cell. */
typedef struct {
    pf_box cells;  /* of the level */
    pf_box shown;  /* the same with those repeats, from the corner of what the file shows */
    int64_t first; /* its first row in the level's datasets */
} pf_file_box;

typedef struct {
    PF_LIST(pf_file_box) boxes; /* tile by tile */
    pf_numbering tiles;         /* the reader's, where the level has cells */
    size_t *starts;             /* per tile, and one more: its first box */
    int64_t rows;
} pf_file_level;

typedef struct {
    pf_box region; /* of level 0 */
    int flat_axis; /* or −1 */
    int level_count;
    pf_file_level levels[PF_MAX_LEVELS];
} pf_file_layout;

/* For the plan's choice of a box or a slice. Starts from all zero, and is freed after a failure
 * too. */
pf_status pf_file_layout_build(pf_file_layout *layout, const pf_plan *plan);
void pf_file_layout_free(pf_file_layout *layout);

#endif
