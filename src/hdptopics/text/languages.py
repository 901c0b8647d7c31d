"""Languages and their stop words."""

from collections import Counter
from functools import cache

import numpy as np

from hdptopics.errors import InputError
from hdptopics.text.tokens import Tokens, spellings

# Function words only: the usual English lists also drop "help", "order", "problem" and "bill".
_ENGLISH = """
    an the this that these those each every either neither some any no none all both few fewer many much more
    most less least several such other others another own same enough one ones two three
    me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her
    hers herself it its itself they them their theirs themselves thou thee thy ye
    who whom whose which what whoever whatever whichever when whenever where wherever why how whether
    anybody anyone anything everybody everyone everything nobody nothing somebody someone something
    anywhere everywhere nowhere somewhere elsewhere here there now then
    am is are was were be been being have has had having do does did doing done get gets got getting
    can cannot could may might must ought shall should will would
    ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn shan shouldn wasn weren wouldn
    ll re ve arent cant couldnt didnt doesnt dont hasnt havent im isnt ive shouldnt thats theyre wasnt wont
    wouldnt youre a i s t d m n't 's 're 've 'll 'd 'm
    about above across after against along amid among amongst around as at before behind below beneath beside
    besides between beyond by despite down during except for from in inside into like of off on onto out
    outside over per since through throughout till to toward towards under unlike until unto up upon versus
    via vs with within without
    and or nor but so yet if unless because although though while whilst whereas than lest
    not also too very quite rather really just only even still already again ever never always often sometimes
    almost perhaps maybe else once indeed instead otherwise however therefore thus hence moreover furthermore
    nevertheless nonetheless meanwhile accordingly further well etc eg ie
    hereafter hereby herein heretofore herewith thereafter thereby therein thereof thereon thereto whereby
    wherein please
"""

# Words that the published lists hold although they name a subject.
_SUBJECTS = {
    "de": "ehrlich ende gott jahr jahre jahren leicht lange mann mensch menschen mittel morgen offen "
    "ordnung recht rechte schlecht tag tage tagen uhr wissen zeit",
    "es": "cuenta dia dias día días emplear empleo estados general horas lugar momento pais paìs poder "
    "tiempo trabaja trabajan trabajar trabajo uso valor verdad",
    "fr": "bas droite début essai état force haut nouveau nouveaux parole personnes pièce retour sujet "
    "valeur voie",
    "it": "anni anno casa caso città citta consiglio futuro giorni giorno governo gruppo lavoro ministro "
    "mondo nazionale ore paese persone posto tempo uomo vita",
    "pt": "apoio área conselho custa dia direita estado forma grupo hora horas lugar meses nível noite obra "
    "pessoas poder povo relação sistema tempo trabalhar trabalho valor viagem",
}

_NAMES = """
    af afrikaans ar arabic bg bulgarian bn bengali br breton ca catalan cs czech da danish de german el greek
    en english eo esperanto es spanish et estonian eu basque fa persian fi finnish fr french ga irish
    gl galician gu gujarati ha hausa he hebrew hi hindi hr croatian hu hungarian hy armenian id indonesian
    it italian ja japanese ko korean ku kurdish la latin lt lithuanian lv latvian mr marathi ms malay nl dutch
    no norwegian pl polish pt portuguese ro romanian ru russian sk slovak sl slovenian so somali st sesotho
    sv swedish sw swahili th thai tl tagalog tr turkish uk ukrainian ur urdu vi vietnamese yo yoruba
    zh chinese zu zulu
"""
NAMES = dict(zip(_NAMES.split()[::2], _NAMES.split()[1::2], strict=True))
_CODES = {name: code for code, name in NAMES.items()} | {code: code for code in NAMES}


def parse(language: str) -> tuple[str, ...]:
    """The codes for "fr", "French", "pt-BR" or "en,fr"; none for "none"."""
    names = [name.strip().replace("_", "-").split("-")[0] for name in str(language).lower().split(",")]
    if names == ["none"]:
        return ()
    if not _CODES.keys() >= set(names):
        raise InputError(
            f'There is no stop list for language {language!r}. Use "none", or one of {", ".join(NAMES)}.'
        )
    return tuple(_CODES[name] for name in names)


@cache
def stop_words(code: str) -> frozenset[str]:
    if code == "en":
        return frozenset(_ENGLISH.split())
    import stopwordsiso

    return spellings(stopwordsiso.stopwords(code)) - set(_SUBJECTS.get(code, "").split())


def detect(tokens: Tokens) -> tuple[str, ...]:
    """The languages whose stop words make up a good part of the tokens, the largest part first."""
    counts = np.bincount(tokens.ids, minlength=len(tokens.words))
    left: Counter[str] = Counter()
    for word in np.argsort(-counts, kind="stable")[:500]:
        left[tokens.words[word].lower()] += int(counts[word])
    found: list[str] = []
    while True:
        hits = {code: left.keys() & stop_words(code) for code in ["en", *NAMES]}  # English wins a tie
        mass = {code: sum(left[word] for word in words) for code, words in hits.items()}
        best = max(mass, key=mass.__getitem__)
        if mass[best] < 0.05 * len(tokens.ids) or len(hits[best]) < (10 if found else 3):
            return tuple(found)
        found.append(best)
        for word in hits[best]:
            del left[word]
