"""The inflected forms of an English word.

Forms are made once for each trigger, so messages need no stemming, and "plan" never meets
"planes" as it would under a stemmer. A form that is no real word does no harm.
"""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Words that never inflect, and that are no topic of their own.
FUNCTION_WORDS = _words("""
    a about after again all also am an and any anymore are as at be because been before being both but by can
    could did does down either even for from had has he her here him his how i if in instead into is it its
    just me might must my neither no nor not now of off on only or our out over please she should since so
    still than thanks that the their them then there these they this those though to too under unless until
    up us was we were what when where whether which while who why will with without would yet you your
""")

# These only look like a form of a shorter word.
_WORDS_OF_THEIR_OWN = _words("""
    news goods glasses windows means arms customs premises species series lens canvas alias atlas bias chaos
    always perhaps sometimes towards besides thanks regards mars earnings savings shorts jeans odds manners
    https rails teams pandas ios aws dns sms gps yes bus gas pls
    evening morning nothing something anything everything during ceiling wedding pudding clothing earring
    herring sterling setting meeting building heading listing housing outing inning boring interesting
    amazing stocking dressing sibling darling viking willing wicked naked sacred hundred hatred rugged embed
    feed seed need weed heed deed speed breed greed wed bed red shed sled king sing ring wing thing
""")

_IRREGULAR = {
    form: forms
    for forms in map(
        str.split,
        """
        break broke broken, bring brought, build built, buy bought, catch caught, choose chose chosen,
        come came, do does did done, draw drew drawn, drive drove driven, eat ate eaten, find found,
        fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
        go goes going went gone, grow grew grown, hang hung, hide hid hidden, hold held, keep kept,
        know knew known, lend lent, lose lost, make made, pay paid, prepay prepaid, repay repaid,
        overpay overpaid, ride rode ridden, run ran, say said, sell sold, send sent, resend resent,
        sleep slept, speak spoke spoken, spend spent, steal stole stolen, take took taken, teach taught,
        tell told, think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn,
        withdraw withdrew withdrawn, write wrote written, rewrite rewrote rewritten,
        analysis analyses, child children, criterion criteria, diagnosis diagnoses, foot feet, half halves,
        index indices, knife knives, man men, matrix matrices, mouse mice, person people, quiz quizzes,
        shelf shelves, tooth teeth, vertex vertices, wife wives, woman women, crisis crises,
        begin began begun, feel felt, meet met, rebuild rebuilt, undo undid undone, ski skiing skied,
        panic panicked panicking, queue queueing, agree agreed, guarantee guaranteed,
        ad ads, id ids, ip ips, pc pcs, tv tvs, vm vms
        """.split(","),  # noqa: SIM905
    )
    for form in forms
}
_PLAIN_WORD = re.compile(r"[a-z][-a-z\xe0-\xff]+")
# One vowel and one consonant. With one syllable the consonant doubles; with more, stress decides.
_SHORT_ENDING = re.compile(r"(?:[^aeiou]|qu)[aeiouy][bdfgklmnprstvz]$")
_SHORT_SYLLABLE = re.compile(r"(?:[^aeiouy]*|s?qu|y)[aeiou][bdfgklmnprstvz]")
_VERB_FORM = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")


@lru_cache(maxsize=4096)
def inflections(word: str) -> tuple[str, ...]:
    """`word`, which is in lower case, and then its other forms."""
    if word in FUNCTION_WORDS or not (_PLAIN_WORD.fullmatch(word) or word in _IRREGULAR):
        return (word,)
    forms = [word]
    if word in _IRREGULAR:
        forms += _IRREGULAR[word]
        bases = _IRREGULAR[word][:1]
    else:
        bases = _bases(word) or [word]
    for base in bases:
        # "Meeting" is no form of "meet", but it is the base of "meetings".
        forms += [form for form in _forms(base) if form == base or form not in _WORDS_OF_THEIR_OWN]
    if word.endswith("ing") and word + "s" not in _WORDS_OF_THEIR_OWN:
        forms.append(word + "s")  # it may be a noun, as "booking" is
    return tuple(form for form in dict.fromkeys(forms) if form not in FUNCTION_WORDS)


def _forms(base: str) -> list[str]:
    if len(base) < 3:
        return [base, base + "s"]
    last = base[-1]
    if last == "e":
        stem = base[:-2] + "y" if base[-2] == "i" else base if base[-2] in "eoy" else base[:-1]
        return [base, base + "s", base + "d", stem + "ing"]
    if last == "y" and base[-2] not in "aeiou":
        return [base, base[:-1] + "ies", base[:-1] + "ied", base + "ing"]
    if last in "iua":
        return [base, base + "s"]
    stems = [base]
    if _SHORT_SYLLABLE.fullmatch(base):
        stems = [base + last]
    elif _SHORT_ENDING.search(base):
        stems.append(base + last)
    forms = [base, base + "es" if base.endswith(("s", "x", "z", "ch", "sh")) else base + "s"]
    if last == "o":
        forms.append(base + "es")
    for stem in stems:
        forms += (stem + "ed", stem + "ing")
    return forms


def _bases(word: str) -> list[str]:
    """The words that `word` may be a form of: those that give it back when inflected."""
    if word in _WORDS_OF_THEIR_OWN:
        return []
    if word.endswith(("ies", "ied")):
        guesses = [word[:-3] + "y", word[:-1]]
    elif word.endswith("s") and not word.endswith(("ss", "us", "sis", "ics")):
        guesses = [word[:-1], word[:-2]]
    elif word.endswith(("ed", "ing")) and (verb := _VERB_FORM.fullmatch(word)):
        stem = verb[1]
        doubled = stem[-1] == stem[-2:-1] and not (
            _SHORT_SYLLABLE.fullmatch(stem[:-1]) and stem[-1] in "lsfz"
        )
        guesses = [stem[:-1], stem] if doubled else [stem, stem + "e"]
    else:
        return []
    return [guess for guess in guesses if len(guess) >= 3 and word in _forms(guess)]
