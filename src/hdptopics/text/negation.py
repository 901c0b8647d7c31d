"""Which term each negation denies: "wasn't very clean" counts as "not clean", and never as "clean"."""

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.text.kernels import LINE, SPACE

# A token's roles, as flags. languages.toml says what each means, under the names in ROLES.
STOP, TURN, NEGATION, OPENER, NEGATED, PASS, OPINION, LINK, JOIN, ANSWER, START, ABILITY, PRAISE = (
    1 << bit for bit in range(13)
)
ROLES = {
    "words": STOP, "turns": TURN, "negations": NEGATION, "openers": OPENER, "negated": NEGATED,
    "passes": PASS, "opinions": OPINION, "links": LINK, "joins": JOIN, "answers": ANSWER, "starts": START,
    "ability": ABILITY, "praise": PRAISE,
}  # fmt: skip
SIDES = ("next", "either", "previous")
NEXT, EITHER, PREVIOUS = range(3)
REACH = 8  # tokens
MAX_DENIED = 4  # terms, by one negation


@kernel
def _clause(roles: np.ndarray, gaps: np.ndarray, at: int) -> tuple[int, int]:
    """The tokens around a negation, up to punctuation, a turn or another negation."""
    begin, end = at, at + 1
    while begin > at - REACH and gaps[begin] == SPACE and not roles[begin - 1] & (TURN | NEGATION):
        begin -= 1
    while end < min(len(roles), at + REACH + 1) and gaps[end] == SPACE and not roles[end] & (TURN | NEGATION):
        end += 1
    return begin, end


@kernel
def _with_role(roles: np.ndarray, role: int, begin: int, end: int) -> int:
    """The first token from `begin` that has the role, or `end`."""
    while begin < end and not roles[begin] & role:
        begin += 1
    return begin


@kernel
def _next_term(roles: np.ndarray, lengths: np.ndarray, at: int, end: int) -> int:
    """The first term from `at`, with only function words before it, or -1."""
    while (
        at < end
        and roles[at] & (STOP | PASS)
        and not roles[at] & NEGATED
        and (roles[at] & PASS or not lengths[at])
    ):
        at += 1
    return at if at < end and (lengths[at] or roles[at] & NEGATED) else -1


@kernel
def _judged(roles: np.ndarray, lengths: np.ndarray, verb: int, end: int) -> int:
    """The last word of "feel safe", "think the ward was clean" or "find the staff kind"."""
    link = _with_role(roles, LINK, verb, end)
    if link < end:
        return _next_term(roles, lengths, link, end)
    term = _next_term(roles, lengths, verb + 1, end)
    while term > verb + 1 and term + max(1, lengths[term]) < end and lengths[term + max(1, lengths[term])]:
        term += max(1, lengths[term])
    return term


@kernel
def _following(roles: np.ndarray, lengths: np.ndarray, begin: int, at: int, end: int) -> int:
    """The term after a negation that it denies, or -1."""
    unable = (roles[at] | roles[max(begin, at - 1)]) & ABILITY
    if at + 1 == end or (roles[at] & ANSWER and roles[at + 1] & START):
        return -1
    if unable and _with_role(roles, PRAISE, at, end) < end:
        return -1
    if roles[at] & OPINION and roles[at + 1] & STOP:  # "none of the rooms were clean"
        return _judged(roles, lengths, at, end)
    term = _next_term(roles, lengths, at + 1, end)
    if term >= 0 and roles[term] & OPINION and not unable:
        return max(term, _judged(roles, lengths, term, end))
    return term


@kernel
def _list_rest(roles: np.ndarray, gaps: np.ndarray, lengths: np.ndarray, found: np.ndarray) -> None:
    """After "clean" in `found`, write the rest of "clean, warm or tidy". A list counts only with its "or"."""
    for n in range(1, len(found)):
        after = found[n - 1] + max(1, lengths[found[n - 1]])
        if after >= len(roles) or gaps[after] >= LINE:
            break
        if roles[after] & JOIN:
            found[n] = _next_term(roles, lengths, after, _clause(roles, gaps, after)[1])
            return
        if gaps[after] == SPACE or not lengths[after]:
            break
        found[n] = after
    found[1:] = -1


@kernel
def denied(
    roles: np.ndarray, gaps: np.ndarray, lengths: np.ndarray, places: np.ndarray, sides: np.ndarray
) -> np.ndarray:
    """For the negation at each of `places`, the tokens that start the terms it denies, filled up with -1.

    `lengths` says how long the term is that starts at each token.
    """
    found = np.full((len(places), MAX_DENIED), -1)
    for i in range(len(places)):
        at, side = places[i], sides[i]
        begin, end = _clause(roles, gaps, at)
        before = at - 1
        while before >= begin and not lengths[before]:
            before -= 1
        if before < begin:
            side = NEXT
        elif _with_role(roles, OPENER, max(begin, before - 3), before) < before:
            side = PREVIOUS
        term = -1 if side == PREVIOUS else _following(roles, lengths, begin, at, end)
        found[i, 0] = before if term < 0 and side != NEXT else term
        if term >= 0:
            _list_rest(roles, gaps, lengths, found[i])
    return found
