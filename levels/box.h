/* Boxes of cells. */
#ifndef PF_LEVELS_BOX_H
#define PF_LEVELS_BOX_H

#include "levels/cellset.h"

static inline int64_t pf_box_cells(const pf_box *box)
{
    return box->size[0] * box->size[1] * box->size[2];
}

/* The index of a cell in a dense array over a box, and back. */
static inline int64_t pf_box_index(const pf_box *box, pf_cell cell)
{
    return ((cell.at[2] - box->min[2]) * box->size[1] + cell.at[1] - box->min[1]) * box->size[0] +
           cell.at[0] - box->min[0];
}

static inline pf_cell pf_box_cell(const pf_box *box, int64_t index)
{
    return (pf_cell){{(int32_t)(box->min[0] + index % box->size[0]),
                      (int32_t)(box->min[1] + index / box->size[0] % box->size[1]),
                      (int32_t)(box->min[2] + index / box->size[0] / box->size[1])}};
}

static inline bool pf_box_is_empty(const pf_box *box)
{
    return box->size[0] <= 0 || box->size[1] <= 0 || box->size[2] <= 0;
}

static inline pf_box pf_box_overlap(const pf_box *a, const pf_box *b)
{
    pf_box both;
    for (int k = 0; k < 3; k++) {
        const int64_t end_a = a->min[k] + a->size[k];
        const int64_t end_b = b->min[k] + b->size[k];
        both.min[k] = a->min[k] > b->min[k] ? a->min[k] : b->min[k];
        both.size[k] = (end_a < end_b ? end_a : end_b) - both.min[k];
    }
    return both;
}

#endif
