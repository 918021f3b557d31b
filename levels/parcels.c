#include "levels/parcels.h"

pf_status pf_parcels_begin(pf_parcels *parcels, const pf_lattice *lattice, const pf_numbering *rim)
{
    *parcels = (pf_parcels){.lattice = lattice, .rim = rim};
    return PF_NEW(parcels->table, pf_numbering_size(rim) * lattice->directions);
}

void pf_parcels_free(pf_parcels *parcels)
{
    pf_free(parcels->table);
    *parcels = (pf_parcels){0};
}

pf_parcel_key pf_parcels_key(const pf_parcels *parcels, pf_parcel_kind kind, pf_cell ghost,
                             int direction)
{
    return (pf_parcel_key){(uint32_t)pf_numbering_find(parcels->rim, pf_cell_parent(ghost)),
                           (uint8_t)direction, (uint8_t)pf_cell_sibling(ghost), (uint8_t)kind,
                           false};
}

uint32_t pf_parcels_claim(pf_parcels *parcels, pf_parcel_key key)
{
    pf_rim_parcels *entry =
        &parcels->table[(int64_t)key.rim_cell * parcels->lattice->directions + key.direction];
    if (entry->masks[key.kind] == 0)
        entry->numbers[key.kind] = (uint32_t)parcels->count++;
    entry->masks[key.kind] |= (uint8_t)(1 << key.ghost);
    if (key.flagged)
        entry->flagged[key.kind] |= (uint8_t)(1 << key.ghost);
    return entry->numbers[key.kind] << parcels->lattice->dimensions | key.ghost;
}

const pf_rim_parcels *pf_parcels_of(const pf_parcels *parcels, pf_cell cell)
{
    static const pf_rim_parcels none[PF_MAX_DIRECTIONS];
    const int64_t number = pf_numbering_find(parcels->rim, cell);
    return number < 0 ? none : &parcels->table[number * parcels->lattice->directions];
}
