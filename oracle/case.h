/* What the reference is asked to simulate. All values are in the lattice units of level 0, with the
 * domain's low corner at zero. In 2D every z component is zero, but for the spin. */
#ifndef PF_ORACLE_CASE_H
#define PF_ORACLE_CASE_H

#include <patchflow/patchflow.h>

/* A surface is a pf_face, or ORACLE_FACES plus a body's index. The ports follow the bodies. */
enum { ORACLE_FACES = 6, ORACLE_MAX_LEVELS = 12, ORACLE_MAX_PORTS = 64 };

typedef struct {
    pf_face_type type;
    bool moves;   /* a wall that has a velocity */
    bool absorbs; /* an outlet that lets sound leave */
} oracle_face;

static inline bool oracle_holds_pressure(const oracle_face *face)
{
    return face->type == PF_FACE_OUTLET || face->type == PF_FACE_FAR_FIELD;
}

typedef enum { ORACLE_BALL, ORACLE_BOX, ORACLE_CYLINDER, ORACLE_FACETS } oracle_shape;

typedef struct {
    oracle_shape shape;
    bool invert;
    double center[3]; /* of every shape */
    double from[3];   /* a box's low corner, or one end of a cylinder's axis */
    double to[3];
    double radius;
    double spin[3];

    /* Facets close a surface between `from` and `to`, or in 2D a wall that stands across z = 0.
     * Corners count from the centre, and run counter-clockwise seen from outside. */
    int64_t facet_count;
    const void *facet_context;
    void (*facet)(const void *context, int64_t index, double corners[3][3]);
} oracle_body;

typedef struct {
    double center[3];
    double normal[3]; /* into the fluid */
    double across[3];
    double radius; /* 0 for a rectangle */
    double size[2];
    bool by_pressure;
    bool absorbs;
    bool developed;
} oracle_port;

/* What a case prescribes at a place and time. */
typedef struct {
    double velocity[3]; /* without a body's spin */
    double pressure;
    double inflow; /* of a port, as a volume in a step */
} oracle_condition;

typedef struct {
    int dimensions;
    int64_t cells[3]; /* cells[2] is 1 in 2D */
    int levels;
    double viscosity;
    double acceleration[3];
    bool corners; /* D3Q27, where 3D otherwise means D3Q19 */
    bool bgk;
    bool cumulant;
    bool incompressible;
    double smagorinsky;           /* the constant, or 0 */
    double sponges[ORACLE_FACES]; /* the width before each face, or 0 */
    oracle_face faces[ORACLE_FACES];
    const oracle_body *bodies;
    int body_count;
    const oracle_port *ports;
    int port_count;

    const void *context; /* for the two callbacks */

    /* The velocity of a wall, an inlet or a body, the pressure of an outlet, both of a far field,
     * or a port's inflow or pressure. */
    oracle_condition (*condition)(const void *context, int surface, const double at[3],
                                  double time);

    /* Whether level + 1 covers this cell of `level`. Not called in a case of one level. */
    bool (*covers)(const void *context, int level, const int64_t cell[3]);
} oracle_case;

#endif
