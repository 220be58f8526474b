"""Family, pets, places and belongings."""

from .rule import Rule

_HAVE = "(i|we) (have|have got)"
_OWN = "(i|we) (have|have got|own)"
_LIVE = "(i live|we live|i reside|i am living|i have been living)"
_NAMED = "['s|s] (name is|names are|is named|are named|is called|are called)"

RULES = (
    Rule(
        "user_pet",
        [f"{_OWN} {{pet}}", "(i|we) (adopted|rescued|raise|got) {pet}", "i (love|adore|walk) my {pet}"],
        several=True,
    ),
    Rule("user_pet", f"my {{pet}} {_NAMED} {{name}}", several=True, value="{pet} named {name}"),
    Rule(
        "user_pet",
        [
            "my {pet} (died|passed away)",
            "i have no {pet}",
            "(i|we) (gave away|rehomed) {pet}",
            "(i|we) gave {pet} away",
            "(i|we) [had to] put my {pet} (down|to sleep)",
        ],
        several=True,
        ends=True,
    ),
    Rule("user_family", [f"{_HAVE} {{relative}}", "i (love|adore) my {relative}"], several=True),
    Rule("user_family", f"my {{relative}} {_NAMED} {{name}}", several=True, value="{relative} named {name}"),
    Rule("user_family", "with {relative}", several=True, after="user_marital_status"),
    Rule("user_family", "(of|to|with) {relative}", several=True, after="user_family_role"),
    Rule("user_family", "(i|we) had a baby", several=True, value="baby"),
    Rule(
        "user_family",
        ["i have no {relative}", "i broke up with {relative}", "my {relative} and i (broke|split) up"],
        several=True,
        ends=True,
    ),
    Rule("user_family_role", "i am {family_role}", several=True),
    Rule("user_family_role", "i am [an] only child", several=True, value="only child"),
    Rule("user_marital_status", "i (am|got|have been) {marital_state}"),
    Rule("user_marital_status", "i am getting married", value="getting married"),
    Rule("user_household", f"{_LIVE} [at home] with {{anything}}"),
    Rule("user_household", f"{_LIVE} (alone|by myself|on my own)", value="lives alone"),
    Rule(
        "{relative}_job",
        ["my {relative} (is|are|was|were) {job}", "my {relative} (works|work|worked) as {anything}"],
    ),
    Rule(
        "user_location",
        [
            f"{_LIVE} in {{place}}",
            "(i|we) [have] (moved|relocated) [back] to {place}",
            "(i|we) [have] moved from {place} to {proper_name}",
            "(i am|we are) based (in|out of) {place}",
            "my (home|house|apartment) is in {place}",
        ],
    ),
    Rule("user_location", "in {place}", after="user_home"),
    Rule("user_location", "[,] (living|based) in {place}", after="user_job"),
    Rule(
        "user_location",
        ["i (moved out of|moved away from) {place}", "i no longer live there"],
        ends=True,
    ),
    Rule("user_home", f"{_LIVE} (in|on) {{dwelling}}"),
    Rule("user_lives_near", f"{_LIVE} (near|by|close to|next to|outside|outside of) {{anything}}"),
    Rule(
        "user_origin",
        [
            "i (am|come|hail) from {place}",
            "i (was born|was raised|was born and raised|grew up) (in|on) {place}",
            "i (am from|come from|was raised in|was raised on|grew up in|grew up on) {dwelling}",
            "my (hometown|home town|home country) is {place}",
        ],
    ),
    Rule("user_nationality", "i am {nationality}"),
    Rule(
        "user_language",
        [
            "i [can] speak {language}",
            "i am fluent in {language}",
            "i am {x_speaker}",
            "my (native language|first language|mother tongue|language) is {language}",
            "{language} is my (native|first|second) language",
        ],
        several=True,
    ),
    Rule("user_vehicle", ["i (drive|ride) {vehicle}", f"{_OWN} {{make_of_car}}", "i bought {make_of_car}"]),
    Rule("user_vehicle", "i (traded|swapped) [in] my {anything} [in] for {vehicle}"),
    Rule("user_vehicle", "my (car|truck) is {make_of_car}"),
    Rule(
        "user_vehicle", ["i sold {make_of_car}", "i sold my (car|truck)", "i no longer have a car"], ends=True
    ),
    Rule(
        "user_owns",
        [
            f"{_OWN} {{possession}}",
            "(i|we) own {anything}",
            "(i|we) bought {house|home|condo|car|boat}",
            "i (run|started my own) {business|company|shop|store|cafe|restaurant|bakery}",
        ],
        several=True,
    ),
    Rule("user_owns", "i sold {anything}", several=True, ends=True),
    Rule(
        "user_collects",
        ["i collect {things}", "i have a [large|big|huge] collection of {things}"],
        several=True,
    ),
    Rule("user_tool", "i (use|code in|program in|switched to) {tool}", several=True),
    Rule("user_tool", "i (stopped using|quit using|switched from) {things}", several=True, ends=True),
)
