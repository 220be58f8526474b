"""Words that occur whatever the subject, spelled as `terms` gives them. They also tell a text's language."""

from collections.abc import Collection

_ENGLISH = """
a about after again all also am an and ani are aren't as at be becaus been befor both but by can can't
cannot could couldn't did didn't do doe doesn't don't dure each either for from had hadn't has hasn't have
haven't he he'd he'll hello her here herself hey hi him himself his how i i'd i'll i'm i'v if im in into is
isn't it itself just let me might more most much must my myself no nor not of oh ok okay on onli or other
our pleas realli shall she she'd she'll should shouldn't so some such than thank that the their them
themselv then there these they they'd they'll they'r they'v this those to too us veri was wasn't we we'd
we'll we'r we'v were weren't what when where whether whi which while who whom whose will with won't would
wouldn't yeah yes you you'd you'll you'r you'v your yourself
"""
_CHINESE = "我 你 您 他 她 它 们 的 了 是 在 有 和 也 都 就 不 吗 呢 吧 啊 这 那 哪 个 一 什 么 请"
_CHINESE_PAIRS = "什么 我的 我们 你的 我是 我在 我有 一个 这个 那个 怎么"
_JAPANESE = "私 は が を に の で と も か へ です ます すか"

STOP_TERMS = frozenset(f"{_ENGLISH} {_CHINESE} {_CHINESE_PAIRS} {_JAPANESE}".split())

# Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish, Indonesian, Scandinavian and Russian.
_FOREIGN = """
el un una unos de que qué en es está están estoy soy por para mi mis tu sus se te le les él nos como cómo cuál
cuándo cuánto dónde quién pero más muy esta esto ese esa eso tengo tien quiero necesito puedo pued uma das ao
é são não meu minha seu sua você ele ela qual quai quando ond quem isso tem tenho foi quero preciso posso olá
une des du aux et ou où sont sui je j'ai il ell nous vous mes votr cett c'est qui quoi quel quell quand
pourquoi combien sur avec pas ne très moi à veux voudrai peux gli di della dei nel nella alla è sono hai che
cosa perché quanto mio questo questa voglio vorrei der dem ein einen einem einer und oder aber ist sind habe
haben wird ich sie wir ihr mir mich mein meinen meinem meiner nicht kein wie wo wer wann warum welch von zu
zum zur für auf aus bei nach vom auch noch dass kann möchte bitt gibt het een ik jij mijn niet voor naar dit
waar wanneer zijn heb heeft ook maar się nie jest czi jak gdzie kiedi mój moja moje mnie ze dla chcę bir bu
için ile mü nasil nered nedir benim bana istiyorum saya aku anda itu tidak untuk dengan dari ke bagaimana
berapa jag jeg och og är det ikk på vad hvad hva hur hvor ett и в во не что он на я с со как а то все так ег
но ты к у же вы за бы по мне мен мо вот от о из ли есл ил быт был до вас нам мы для эт этот где когд кто поч
скольк ест хоч можн пожалуйст привет
"""
#: These mean something in English, or are names there, so they count only in a text in another language.
_ALSO_ENGLISH = """
la los las del al y o e son con sin yo ya hay ha favor os um da com mas mon ma ton sa pour uno ho chi dove non
io per ciao die den bin war hat er hallo van op dat wat hoe w z ve mu att til eu ci mit ini apa est yang dos
su ti ce na au lo hola bonjour
"""
_ALSO_FOREIGN = "a also am an as do her im in me no ok okay on so was will"

FOREIGN_TERMS = frozenset(_FOREIGN.split())
FOREIGN_STOP_TERMS = STOP_TERMS.union(FOREIGN_TERMS, _ALSO_ENGLISH.split())
ENGLISH_TERMS = frozenset(_ENGLISH.split()).difference(_ALSO_FOREIGN.split())


def is_foreign(terms: Collection[str]) -> bool:
    """Whether the small words of a text are mostly those of another language than English."""
    if FOREIGN_TERMS.isdisjoint(terms):
        return False
    return sum(map(FOREIGN_TERMS.__contains__, terms)) > sum(map(ENGLISH_TERMS.__contains__, terms))
