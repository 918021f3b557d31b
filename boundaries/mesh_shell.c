/* The shell around a mesh. Its distance is dear, but whether it is within a radius is not, so
 * tiles are halved until each piece lies wholly in or out. */
#include "boundaries/shell.h"

#include "levels/box.h"
#include "runtime/base/pool.h"

enum { TILE = 16, THREADED_ROWS = 16 };

typedef struct {
    const pf_shell *shell;
    pf_interval depths;
    pf_box bounds;
    int64_t tiles_along_y;
    pf_cellset *rows; /* of tiles */
} shell_job;

typedef struct {
    const shell_job *job;
    pf_box box;
    uint32_t rows[TILE][TILE]; /* [z][y], with a bit for each x */
} tile;

typedef enum { OUT, IN, MIXED } verdict;

/* `depth` is the shell's on the box's side of the surface, or 0 until that side is known. */
static verdict judge(const shell_job *job, const pf_box *box, double *depth)
{
    const pf_shape *shape = &job->shell->solid->shape;
    pf_point center = {{0, 0, 0}};
    pf_point half = {{0, 0, 0}};
    for (int a = 0; a < job->shell->dimensions; a++) {
        center.at[a] = ((double)box->min[a] + (double)box->size[a] / 2) * job->shell->cell;
        half.at[a] = (double)(box->size[a] - 1) / 2 * job->shell->cell;
    }
    const double radius = pf_length(half);
    if (*depth == 0) {
        if (pf_shape_is_near(shape, center, fmin(-job->depths.enter, job->depths.leave) - radius))
            return IN;
        if (radius > 0 && pf_shape_is_near(shape, center, radius))
            return MIXED;
        *depth = pf_shape_holds(shape, center) ? -job->depths.enter : job->depths.leave;
    }
    if (!pf_shape_is_near(shape, center, *depth + radius))
        return OUT;
    return radius == 0 || pf_shape_is_near(shape, center, *depth - radius) ? IN : MIXED;
}

static void mark(tile *area, const pf_box *box, double depth)
{
    const verdict found = judge(area->job, box, &depth);
    if (found == IN) {
        const uint32_t bits = ((1U << box->size[0]) - 1) << (box->min[0] - area->box.min[0]);
        for (int64_t z = box->min[2]; z < box->min[2] + box->size[2]; z++)
            for (int64_t y = box->min[1]; y < box->min[1] + box->size[1]; y++)
                area->rows[z - area->box.min[2]][y - area->box.min[1]] |= bits;
    }
    for (int child = 0; found == MIXED && child < 8; child++) {
        pf_box piece = *box;
        for (int a = 0; a < 3; a++) {
            const int64_t lower = box->size[a] / 2;
            piece.min[a] += child >> a & 1 ? lower : 0;
            piece.size[a] = child >> a & 1 ? box->size[a] - lower : lower;
        }
        if (pf_box_cells(&piece) > 0)
            mark(area, &piece, depth);
    }
}

static pf_status append_runs(pf_cellset *set, const tile *area)
{
    const pf_cell corner = pf_box_cell(&area->box, 0);
    for (int row = 0; row < TILE * TILE; row++) {
        for (uint32_t bits = area->rows[row / TILE][row % TILE]; bits != 0;) {
            const uint32_t carried = bits + (bits & -bits);
            PF_TRY(PF_APPEND(set, (pf_run){corner.at[0] + __builtin_ctz(bits),
                                           corner.at[0] + __builtin_ctz(carried),
                                           corner.at[1] + row % TILE, corner.at[2] + row / TILE}));
            bits &= carried;
        }
    }
    return PF_OK;
}

static pf_status cover_row(void *context, int64_t row)
{
    const shell_job *job = context;
    int64_t offset[3] = {0, row % job->tiles_along_y * TILE, row / job->tiles_along_y * TILE};
    for (; offset[0] < job->bounds.size[0]; offset[0] += TILE) {
        tile area = {.job = job};
        for (int a = 0; a < 3; a++) {
            const int64_t rest = job->bounds.size[a] - offset[a];
            area.box.min[a] = job->bounds.min[a] + offset[a];
            area.box.size[a] = rest < TILE ? rest : TILE;
        }
        mark(&area, &area.box, 0);
        PF_TRY(append_runs(&job->rows[row], &area));
    }
    pf_cellset_normalize(&job->rows[row]);
    return PF_OK;
}

pf_status pf_mesh_shell_append(pf_cellset *set, const pf_shell *shell, pf_interval depths)
{
    shell_job job = {shell, depths, pf_shell_bounds(shell), 0, NULL};
    job.tiles_along_y = (job.bounds.size[1] + TILE - 1) / TILE;
    const int64_t rows = job.tiles_along_y * ((job.bounds.size[2] + TILE - 1) / TILE);
    PF_TRY(PF_NEW(job.rows, rows));
    pf_pool *pool = NULL;
    pf_status status = pf_pool_create(&pool, rows < THREADED_ROWS ? 1 : pf_pool_default_threads());
    if (status == PF_OK)
        status = pf_pool_try(pool, rows, cover_row, &job);
    pf_pool_destroy(pool);
    for (int64_t row = 0; row < rows; row++) {
        if (status == PF_OK)
            status = PF_EXTEND(set, &job.rows[row]);
        pf_cellset_free(&job.rows[row]);
    }
    pf_free(job.rows);
    return status;
}
