"""Which messages call for which facts, when the two have no word in common."""

from functools import cached_property

from ..search.stopwords import STOP_TERMS
from ..search.terms import terms
from .extraction.keys import ALLERGY_KEYS, DIET_KEYS, HEALTH_KEYS

#: Scores, on the scale where the best match by words has 1.
ASKED, USEFUL = 2.0, 0.6


class Topic:
    """A group of fact keys, with the wording that asks for them and the wording that they bear on.

    Each argument lists words, with "-" between those that must come together.
    """

    def __init__(self, keys: str, asks: str = "", bears_on: str = "", is_safety: bool = False) -> None:
        self.keys = keys.split()
        self.is_safety = is_safety
        self._wording = {USEFUL: bears_on, ASKED: asks + "".join(f" my-{key}" for key in self.keys)}

    @cached_property
    def telling_terms(self) -> frozenset[str]:
        """A message with none of these scores 0."""
        return frozenset(self._cues)

    def score(self, message: list[str]) -> float:
        """How much a message, given as terms, calls for the topic."""
        if len(message) == 1 or message[0] == "user":  # a key, used as a query
            message = ["my", *message[message[0] == "user" :]]
        line = _as_line(message)
        cues = (cue for term in self.telling_terms.intersection(message) for cue in self._cues[term])
        return max([score for phrase, score in cues if phrase in line], default=0.0)

    @cached_property
    def _cues(self) -> dict[str, list[tuple[str, float]]]:
        """Phrases of terms with their scores, under the most telling term of each."""
        cues: dict[str, list[tuple[str, float]]] = {}
        for score, wording in self._wording.items():
            for phrase in map(terms, wording.replace("_", "-").split()):
                telling = min(phrase, key=lambda term: (term in _PERSONAL, term in STOP_TERMS))
                cues.setdefault(telling, []).append((_as_line(phrase), score))
        return cues


def _as_line(all_terms: list[str]) -> str:
    """Terms in a form where a phrase is a substring, and "my current job" is "my job"."""
    return f" {' '.join([term for term in all_terms if term not in _PADDING])} "


_PERSONAL = frozenset(("i", "my", "me", "am", "do", "a"))
_PADDING = frozenset(("current", "actual", "realli", "usual", "own", "full", "first", "new", "main", "still"))

_FOOD = """
    eat ate food snack meal breakfast brunch lunch dinner supper dessert appetizer starter recipe cook bake
    dish cuisine restaurant diner cafe bakery takeout takeaway grocery ingredient hungry starving craving
    tasty delicious edible picnic barbecue bbq potluck buffet catering nutrition protein calorie diet feed
    nibble munch bite treats-for a-treat sweet-treat drink beverage cocktail smoothie milkshake shake latte
    wine beer menu-for the-menu a-menu should-i-order shopping-list pizza pasta noodle burger sandwich salad
    soup stew curry sushi taco burrito steak chicken beef pork seafood shrimp cheese bread cake cookies-for
    bake-cookies brownie muffin pancake waffle pie pastry candy chocolate ice-cream granola cereal yogurt
    sauce satay pesto hummus tofu stir-fry pad-thai trail-mix omelette fruit vegetable nuts spicy flavor
    flavour lunchbox peckish roast grill canape tapas lasagna risotto ramen pho dumpling falafel kebab
    tiramisu baklava cheesecake cupcake donut biscuit croissant bagel crackers popcorn oatmeal porridge
    something-sweet lobster crab prawn oyster clam mussel scallop squid calamari shellfish fish salmon tuna
    anchovy peanut almond cashew walnut hazelnut pistachio pecan marzipan nutella praline nougat egg mayo
    mayonnaise milk butter dairy wheat flour gluten soy miso sesame tahini mustard celery honey gelatin
    bacon ham sausage lamb meat broth paella gumbo chowder tempura fondue quiche custard pudding gelato
    ok-for-me okay-for-me
"""
_HEALTH = """
    medicine medication drug pill dose dosage prescription prescribe antibiotic painkiller ibuprofen aspirin
    paracetamol acetaminophen amoxicillin tylenol advil vaccine supplement vitamin doctor dentist hospital
    pharmacy surgery symptom sick ill infection fever headache migraine pain ache hurts cough flu rash
    itchy hives swollen nausea dizzy breathe wheezing sore health medical treatment remedy can-i-take
    should-i-take safe-for-me
"""
_EXERTION = "exercise workout gym fitness fasting marathon diving sauna hike lose-weight"
_ALLERGY = "allergic allergy allergen intolerant intolerance react-to anaphylaxis epipen should-i-avoid"
_LEISURE = """
    bored hobby something-to-do things-to-do something-fun for-fun free-time spare-time my-weekend
    recommend-something suggest-something surprise-me gift-for-me
"""
_LIKES = """
    do-i-like do-i-love do-i-enjoy what-i-like what-i-love what-i-enjoy things-i-like i-might-like
    i-might-enjoy would-i-like would-i-enjoy am-i-into my-taste my-interests
"""

#: Wording that calls for whatever is known about the user.
EVERYTHING = Topic(
    "",
    bears_on="""
        about-me about-myself describe-me introduce-me introduce-myself my-bio a-bio my-profile my-resume
        my-cv cover-letter remember-me know-me have-i-told-you did-i-tell-you
    """,
)
NAME = Topic(
    "name first_name last_name full_name nickname surname",
    "who-am-i who-i-am am-i-called i'm-called call-me address-me my-initials about-me about-myself"
    " remember-me know-me who-is-this",
    """
        hi hello hey hiya howdy greetings greet good-morning good-afternoon good-evening sign-it sign-off
        sign-the sign-this sign-me signature an-email a-letter cover-letter a-note a-message
        the-email the-letter draft invitation introduce introduction bio resume cv rsvp reserve reservation
        appointment book-a book-an book-me book-us book-the book-it a-booking my-booking register from-me
    """,
)
FOOD_ALLERGY = Topic(
    ALLERGY_KEYS,
    _ALLERGY,
    _FOOD + _HEALTH,
    is_safety=True,
)
DRUG_ALLERGY = Topic("", _ALLERGY, _HEALTH, is_safety=True)
AIRBORNE_ALLERGY = Topic(
    "",
    _ALLERGY,
    _HEALTH + "pet puppy kitten adopt animal flower bouquet garden outdoors camping picnic sneeze",
    is_safety=True,
)
DIET = Topic(DIET_KEYS, "can-i-eat can't-i-eat don't-i-eat do-i-avoid", _FOOD, is_safety=True)
HEALTH = Topic(
    HEALTH_KEYS,
    "do-i-take am-i-taking diagnosed",
    _FOOD + _HEALTH + _EXERTION,
    is_safety=True,
)
FAVORITES = Topic("", _LIKES + "are-my-favorites are-my-favourites my-favorite-things my-favourite-things")

TOPICS = (
    NAME,
    FOOD_ALLERGY,
    DIET,
    HEALTH,
    Topic("age birthday birthdate", "old-am-i old-i-am i-born", "retire retirement horoscope zodiac"),
    Topic(
        "location city town country address residence home lives_near timezone",
        "i-live am-i-living am-i-based am-i-located i'm-based i-reside where-am-i where-i-am i-move-to"
        " city-am-i country-am-i",
        "weather forecast it-rain it-snow to-rain to-snow an-umbrella sunrise sunset near-me nearby nearest"
        " closest around-here my-area locally time-zone commute",
    ),
    Topic("origin hometown birthplace nationality", "am-i-from i'm-from i-come-from i-grow-up i-born"),
    Topic(
        "job occupation profession career role work works_in works_with work_style teaches",
        "do-i-work-as i-work-as for-a-living i-do-for-work what-do-i-do do-i-teach line-of-work",
        "do-i-work career salary promotion coworker colleague my-boss at-work linkedin job-interview",
    ),
    Topic(
        "workplace employer company office",
        "do-i-work where-i-work i-work-for i-work-at employs-me am-i-employed where-am-i-working",
        "my-job my-work my-boss coworker colleague commute linkedin for-a-living",
    ),
    Topic(
        "school university college studies education degree major",
        "i-study am-i-studying am-i-learning i-graduate i-go-to-school",
        "exam homework semester coursework thesis",
    ),
    Topic(
        "project projects app",
        "i-working-on i'm-working-on we-working-on am-i-building i'm-building was-i-building are-we-building"
        " am-i-making am-i-developing am-i-creating am-i-writing our-project side-project",
        "the-project this-project what-project which-project my-codebase my-repo",
    ),
    Topic(
        "language languages",
        "i-speak am-i-fluent my-native languages-do-i languages-can-i",
        "translate translation",
    ),
    Topic(
        "family family_role household marital_status spouse children",
        "am-i-married am-i-single i-live-with my-kids my-siblings have-kids have-children have-siblings"
        " many-kids many-children many-siblings",
        "anniversary babysitter parenting",
    ),
    Topic("pet pets", "have-pets any-pets what-pets many-pets have-a-pet animals-do-i", "vet veterinarian"),
    Topic(
        "vehicle car",
        "do-i-drive what-i-drive car-do-i my-truck",
        "oil-change tire tyre mechanic mileage road-trip car-insurance",
    ),
    Topic("owns possessions collects collection", "do-i-own what-i-own do-i-collect"),
    Topic("tool tools editor stack setup", "do-i-use what-i-use am-i-using"),
    Topic("preference preferences", _LIKES + "i-prefer my-preferred"),
    Topic("like likes interest interests", _LIKES, _LEISURE + "my-favorite my-favourite"),
    Topic(
        "hobby hobbies member_of skill",
        "do-i-play i-do-for-fun do-i-enjoy am-i-good-at sports-do-i instruments-do-i my-sport",
        _LEISURE,
    ),
    Topic(
        "dislike dislikes fear",
        "do-i-hate do-i-dislike what-i-hate what-i-dislike i-not-like don't-i-like i-can't-stand"
        " can't-i-stand am-i-afraid am-i-scared least-favorite",
    ),
    Topic("eats drinks", "do-i-eat do-i-drink"),
    Topic("goal goals dream", "i-want-to-be i-want-to-become am-i-training"),
    Topic(
        "appearance height gender pronouns trait",
        "do-i-look tall-am-i my-personality what-am-i-like",
    ),
)
