"""The small words that give an English sentence its shape."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def singular(word: str) -> str:
    """The same spelling for a regular noun and its plural. It need not be a word: "puppie", "peach"."""
    if word[-1] == "y":
        return word[:-1] + "ie"
    if word[-1] != "s" or word.endswith("ss"):
        return word
    return word[:-2] if word.endswith(("oes", "ches", "shes", "sses", "xes")) else word[:-1]


def is_number(word: str) -> bool:
    return word[0].isdigit() or word in NUMBERS


def nouns(text: str) -> frozenset[str]:
    """The words and their regular plurals."""
    listed = words(text)
    return listed.union(map(_plural, listed))


def _plural(noun: str) -> str:
    if noun[-1] == "y" and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


#: Contractions and variant spellings, as the rules spell them.
SPELLINGS = {
    variant: standard.split()
    for standard, variants in {
        "i am": "i'm im",
        "i have": "i've ive",
        "i would": "i'd",
        "i will": "i'll",
        "we are": "we're",
        "we have": "we've",
        "it is": "it's",
        "that is": "that's thats",
        "what is": "what's whats",
        "here is": "here's",
        "you are": "you're youre",
        "let us": "let's lets",
        "name is": "name's",
        "do not": "don't dont",
        "does not": "doesn't doesnt",
        "did not": "didn't didnt",
        "is not": "isn't isnt",
        "are not": "aren't arent",
        "have not": "haven't havent",
        "can not": "can't cant cannot",
        "will not": "won't wont",
        "want to": "wanna",
        "because": "cause cuz coz bc",
        "please": "pls plz",
        "you": "u",
        "love": "luv",
        "favorite": "favourite fav fave",
        "favorites": "favourites favs faves",
        "color": "colour",
        "mother": "mom mum mommy mummy mama",
        "father": "dad daddy papa",
        "grandmother": "grandma granny",
        "grandfather": "grandpa granddad",
    }.items()
    for variant in variants.split()
}

#: Passed over between the words of a rule: "I really do love jazz".
FILLERS = words("""
    really also actually just still absolutely totally truly definitely honestly simply currently now
    recently finally always usually mostly mainly primarily generally normally typically often sometimes
    only even very much so quite personally especially particularly originally already happily both
    strongly severely highly extremely deathly mildly seriously completely super kinda officially
    regularly frequently occasionally secretly strictly slightly somewhat do
""")

SENTENCE_ENDS = words(". ! ? … 。 ！ ？") | {"\n"}
CONJUNCTIONS = words("and & but or nor so because since though although while whereas plus then")
CLAUSE_ENDS = SENTENCE_ENDS | CONJUNCTIONS | words(", ; : - – — ( ) ， i")
AUXILIARIES = words("""
    am is are was were be been do does did have has had can could will would shall should may might must
    wouldn't couldn't shouldn't wasn't weren't hasn't hadn't
""")
QUESTION_WORDS = words("what which who whom whose where when why how whether")
PREPOSITIONS = words("""
    about above across after against along among around as at before behind below beside besides between
    beyond by despite down during except for from in inside instead into like near of off on onto out
    outside over per rather than through throughout till to toward towards under unlike until up upon via
    with within without
""")
PRONOUNS = words("""
    i me myself you your yours yourself he him his she her hers it its itself we us they them their theirs
    mine this that these those something anything everything nothing someone anyone everyone somebody
    anybody everybody nobody somewhere anywhere everywhere whatever whichever whoever wherever whenever
    each every either neither another other others such same none there here y'all ya ur
    he's she's they're there's
""")
INDEFINITE = ("a", "an")
DETERMINERS = words("a an the my our some any all many several most")
#: With "of", these only say how much: "lots of cats".
AMOUNTS = words(
    "bit lot lots ton tons bunch couple pair plenty kind kinds type types sort sorts all most loads"
)
NUMBERS = words("""
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
""")
WEEKDAYS = nouns("monday tuesday wednesday thursday friday saturday sunday")
#: In a clause, these show that it is not about something lasting.
PASSING = words("today tonight tomorrow yesterday temporarily")
_ADVERBS = words("""
    again ago almost anytime sometime alot anymore anyway anyways asap away back daily ever everyday
    fluently forever however immediately last lately later maybe monthly more never next no not nowadays
    once perhaps probably professionally competitively remotely sadly soon together too twice unfortunately
    weekly well yearly yet if unless nightly occasionally religiously constantly quickly first
    socially heavily moderately casually healthily abroad enough
""")
_ASIDES = words("""
    please thanks thank thx lol lmao haha hahaha btw fyi tbh imo ok okay yes yeah yep nope hi hello hey
    sorry oh um etc tho jk cheers bye
""")
#: Verbs that are seldom nouns, so that a run-on sentence still ends a value: "i love jazz suggest a gig".
_VERBS = words("""
    need needs want wants wanted suggest recommend tell give let get gets got make makes made know knows
    think thinks thought said says seems find send bring forgot forget remember wonder hope wish loves
    likes hates lives goes went came died passed keeps helps gives became gonna gotta explain
""")
#: With these, people ask for a service.
REQUEST_VERBS = words("""
    book reserve order buy pay check cancel change update add remove delete set schedule search look see
    show transfer request report return rent purchase confirm apply call contact use open close list view
    pick leave withdraw deposit receive have start stop keep avoid put
""")
#: Fixed expressions that run across a stop word, as the word before it, the word and the word after.
IDIOMS = frozenset(
    tuple(idiom.split("-"))
    for idiom in words("""
        rock-and-roll mac-and-cheese macaroni-and-cheese fish-and-chips r-and-b arts-and-crafts
        dungeons-and-dragons track-and-field stand-up-comedian stand-up-comedy pick-up-truck
    """)
)

#: No value holds one of these, unless it is capitalised as part of a name: "Will Smith".
STOPS = (
    (CLAUSE_ENDS | AUXILIARIES | QUESTION_WORDS | PREPOSITIONS | PRONOUNS | DETERMINERS | FILLERS)
    | (PASSING | _ADVERBS | _ASIDES | _VERBS | words("'s s name names"))
) - {"super"}
#: Stop words that a capital letter turns into part of a name.
NAME_LIKE = words("will may an do so us hope well just down up beyond next first ok he via per near back all")
#: These may open a value but not continue one: "a nurse living in Leeds".
AFTERTHOUGHTS = words("""
    named called based located living working looking trying studying using moving planning wondering
    calling asking hoping going staying searching seeking visiting best better right full-time part-time
""")
