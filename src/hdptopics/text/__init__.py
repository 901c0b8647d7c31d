"""Texts to counts.

Every step is a map over blocks of texts, or a decision on a bounded sum over blocks, so that one process and
a cluster run the same code:

    texts  -> TextSample (summed) -> Rules: languages, boilerplate, codes, phrases, filler
    texts  -> Bag, by the rules
    bags   -> TermCounts (summed) -> Vocabulary
    bags   -> counts, by the vocabulary
"""
