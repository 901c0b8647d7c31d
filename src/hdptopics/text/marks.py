"""Where the counted words and phrases stand in a text as it was written."""

from hdptopics.text import spans
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Tokenizer


def find(preparation: Preparation, text: str, tokenizer: Tokenizer | None) -> list[tuple[int, int, int]]:
    """(start, end, column) for each term that the text has counted. A denied term takes in its negation."""
    rules = preparation.rules
    parsed = rules.parse([text], tokenizer)
    (terms, keys), tokens = rules.terms(parsed), parsed.tokens
    columns = preparation.vocabulary.columns(parsed.spelled(terms), keys)
    located = spans.locate(text, tokens.words[tokens.ids], rules.segment)
    found: list[tuple[int, int, int]] = []
    for place, length, negation, column in zip(*terms, columns.tolist(), strict=True):
        ends = [located[place], located[place + length - 1], located[place if negation < 0 else negation]]
        if column >= 0 and len(known := [span for span in ends if span]) == len(ends):
            start = min(known)[0]
            if found and start < found[-1][1]:  # the second word of "not clean or tidy"
                start = known[0][0]
            found.append((start, max(known)[1], column))
    return found
