"""The part of a store that Postgres gives the ranker while a user's index is not loaded."""

import numpy as np

from trodden.domain.entry import Entry
from trodden.retrieve.arrays import largest
from trodden.retrieve.index import Corpus, Index, turns_of
from trodden.retrieve.query import Query

_NEAREST, _BEST_BY_TERMS = 40, 60


def cold_index(index: Index, entries: dict[str, Entry], query: Query) -> Index:
    columns, terms = index.columns, [*query.terms, *query.bearings, *query.spellings(query.terms)]
    found = index.postings.find(terms)
    frequencies = np.bincount(found.terms, minlength=len(terms))
    rarity = np.bincount(found.rows, np.log(1 + len(index) / (frequencies + 0.5))[found.terms], len(index.memories))
    nearest = largest(columns.cosines(slice(len(index.memories)), query.vector[:, None])[:, 0], _NEAREST)
    seeds = {*nearest.tolist(), *(row for row in largest(rarity, _BEST_BY_TERMS).tolist() if rarity[row])} - {0}
    linked = [id for row in seeds for id in (*turns_of(index.at(row)), index.at(row).superseded_by or "")]
    rows = np.array([*seeds, *(index.rows.get(id, 0) for id in linked)])
    for _ in range(2):
        rows = np.unique(np.concatenate((rows, columns.before[rows], columns.after[rows])))
    ids = [index.at(row).id for row in rows if row]
    ids += [index.at(claim).id for id in ids for claim in index.claims.get(id, ())]
    part = Index(index.dimension, Corpus(len(index), dict(zip(terms, frequencies.tolist(), strict=True))))
    part.apply([entries[id] for id in ids])
    return part
