/* The geometry that a case's files held, so that a checkpoint needs none of them. */
#ifndef PF_IO_CHECKPOINT_GEOMETRY_H
#define PF_IO_CHECKPOINT_GEOMETRY_H

#include "io/checkpoint/reader.h"
#include "io/checkpoint/write.h"

pf_status pf_checkpoint_add_geometry(pf_checkpoint_record *record, const pf_spec *spec);

/* Makes a case that was parsed from the checkpoint hold the geometry in place of its files. */
pf_status pf_checkpoint_attach_geometry(const pf_checkpoint *checkpoint, pf_case *description);

/* For a case whose keys match the checkpoint's. */
pf_status pf_checkpoint_match_geometry(const pf_checkpoint *checkpoint, const pf_spec *spec);

#endif
