"""A stand-in for Sedona: sentences rank by how central the entities and relations of their facts are.

An entity is a run of content words, known by its last word. A fact links two neighbouring entities. In
English, a tagger's lexicon tells verbs from nouns, and the verb between two entities is their relation.
"""

import numpy as np

from hlstudy.highlighters.corpus import Corpus
from hlstudy.stats.arrays import Floats, total
from hlstudy.text.lexicon import usual_tags

_DAMPING = 0.85
_ROUNDS = 15


def score(corpus: Corpus) -> Floats:
    tokens, size = corpus.tokens, len(corpus.sentences)
    lexicon = usual_tags() if corpus.language == "en" else {}
    tags = np.array([lexicon.get(word, "") for word in tokens.vocabulary], dtype=str)
    nominal = (tokens.content & ~np.isin(tags, ["VB", "RB"]))[tokens.word]
    continues = np.append(nominal[1:] & (tokens.sentence[1:] == tokens.sentence[:-1]), False)[: len(nominal)]
    # With no stopword to end it, a run could be a whole sentence: every third word then ends an entity.
    index = np.arange(len(nominal))
    run = index - np.maximum.accumulate(np.where(np.roll(nominal & continues, 1), 0, index))
    heads = np.flatnonzero(nominal & (~continues | (run % 3 == 2)))
    entity, entities = corpus.terms(heads)
    sentence = tokens.sentence[heads]
    fact = np.flatnonzero(sentence[1:] == sentence[:-1])
    subject, object_ = entity[fact], entity[fact + 1]

    mentions = total(entity, None, entities)
    ends, others = np.concatenate([subject, object_]), np.concatenate([object_, subject])
    degree = np.maximum(total(ends, None, entities), 1)
    centrality = mentions
    for _ in range(_ROUNDS):  # PageRank that restarts at entities by their mentions
        centrality = (1 - _DAMPING) * mentions + _DAMPING * total(ends, (centrality / degree)[others], entities)

    verbs = np.flatnonzero((tokens.content & (tags == "VB"))[tokens.word])
    relation, _ = corpus.terms(verbs)
    uses = np.append(total(relation)[relation], 0)
    following = np.searchsorted(verbs, heads[fact])
    linked = np.append(verbs, len(nominal))[following] < heads[fact + 1]
    weight = 1 + np.log1p(uses[following] * linked)
    stated = total(sentence[fact], weight * np.sqrt(centrality[subject] * centrality[object_]), size)
    named = total(sentence, centrality[entity], size)
    scores: Floats = (stated + named) / np.sqrt(1 + total(sentence, None, size))
    return scores
