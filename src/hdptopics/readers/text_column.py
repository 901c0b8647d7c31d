"""Tell which column holds the documents, when that is obvious."""

import re
from statistics import fmean

from hdptopics.readers.part import key

_TEXT_NAME = re.compile(
    r"((full|raw|clean|review|tweet|comment|message|free|open)[ _.]?)?"
    r"(text[eo]?|tekst|текст|body|content|document|abstract|answer|response|comment|review|feedback|message"
    r"|description|remark|tweet|verbatim|paragraph|sentence|transcript|réponse|commentaire|antwort|kommentar"
    r"|respuesta|comentario)s?"
)
# Scripts without spaces count a word for every two letters.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}|(?<!\S)[\"'(¿¡]?[^\W\d_]")


def is_text_name(name: str) -> bool:
    return len(name) < 40 and bool(_TEXT_NAME.fullmatch(key(name)))


def obvious_text_column(sample: dict[str, list[str]]) -> str | None:
    """The only column of prose or with a name such as "text", or the one that far outweighs the others."""
    if len(sample) == 1:
        return next(iter(sample))
    length: dict[str, float] = {}
    for name, texts in sample.items():
        filled = [text for text in texts if text.strip()]
        words = [len(_WORD.findall(text[:5000])) for text in set(filled)]
        choices = len(words) < min(12, len(filled) / 4)  # such as "Neither agree nor disagree"
        if words and fmean(words) >= (8 if choices else 3):
            length[name] = fmean(words)
        elif is_text_name(name) and not choices and (any(words) or not words):
            length[name] = fmean(words or [0])
    if not length:
        return next((name for name in sample if key(name) == "text"), None)
    longest, *others = sorted(length, key=lambda name: -length[name])
    only_named = is_text_name(longest) and not any(
        is_text_name(name) and length[name] >= 3 for name in others
    )
    dwarfs = all(length[longest] > 5 * length[name] and not is_text_name(name) for name in others)
    return longest if only_named or dwarfs else None
