"""What is learned, as a table. docs/facts.md explains the notation."""

from collections.abc import Sequence
from typing import NamedTuple


class Rule(NamedTuple):
    """Ways to state one fact, such as `Rule("user_team", ["i (support|root for) {thing}"])`."""

    #: May hold a placeholder of the phrases: "user_favorite_{topic}".
    key: str
    #: Words, (either|or), [optional] and {kind}. The negation of a phrase ends the fact.
    phrases: str | Sequence[str]
    #: A new value is added to the others. Otherwise it replaces the old one.
    several: bool = False
    #: The phrases end the fact. One without a value ends every value of the key.
    ends: bool = False
    #: The phrases count only straight after a value of this key: "a nurse" "at Oakmill".
    after: str = ""
    #: What is stored, if not the placeholder that the key leaves: "{pet} named {name}".
    value: str = ""


_HAVE = "(i|we) (have|have got)"
_OWN = "(i|we) (have|have got|own)"
_LIVE = "(i live|we live|i reside|i am living|i have been living)"
_WORK = "i (work|am working|have been working|started working|am employed)"
_LIKE = "i (like|love|enjoy|adore)"
_DISLIKE = "i (hate|dislike|detest|despise|loathe|can not stand|do not like|do not enjoy)"
_NAMED = "['s|s] (name is|names are|is named|are named|is called|are called)"
# These verbs add nothing to their object: liking to eat pizza is liking pizza.
_TO_ENJOY = (
    "to (eat|drink|play|play with|watch|wear|listen to|go|go on|go for|do|make|take|work on|work with"
    "|learn about|read about|be around|spend time with|spend time in|hang out with|hang out at)"
)
_ENJOYING = (
    "(eating|drinking|playing|playing with|watching|wearing|listening to|going|going to|going on|going for"
    "|doing|visiting|spending time with|spending time in|spending time at|hanging out with|learning about"
    "|reading about|working on|working with|the color|the band|the movie|the show|the taste of)"
)

RULES: tuple[Rule, ...] = (
    # Health and diet
    Rule(
        "user_allergy",
        [
            "i am [a bit|a little] allergic to {anything}",
            "i have {listed_allergen}",
            "my {x_allergy}",
            "i have (allergies|an allergy|a severe allergy|an allergic reaction) to {anything}",
            "i (have|have got|suffer from|developed) {x_allergy}",
            "my (allergy is|allergies are) [to] {anything}",
        ],
        several=True,
    ),
    Rule(
        "user_allergy",
        ["i outgrew {x_allergy}", "my {x_allergy} (is gone|went away)", "i have no allergies"],
        several=True,
        ends=True,
    ),
    Rule("user_intolerance", ["i (am|have) {x_intolerance}", "i am intolerant to {anything}"], several=True),
    Rule(
        "user_condition",
        [
            "i (am|have|have got|suffer from) {condition}",
            "i (was|am|have been|got) diagnosed with {anything}",
        ],
        several=True,
    ),
    Rule("user_condition", "i have high blood pressure", several=True, value="high blood pressure"),
    Rule("user_condition", "i have a heart condition", several=True, value="heart condition"),
    Rule("user_condition", "i (use|am in) a wheelchair", several=True, value="uses a wheelchair"),
    Rule("user_medication", "i (take|am taking|am on) {medicine}", several=True),
    Rule(
        "user_diet",
        ["i (am|eat|keep|went|became|have been|have gone) {diet}", "i (am on|follow|eat) {x_diet}"],
        several=True,
    ),
    Rule("user_diet", "i (am|eat) gluten free", several=True, value="gluten-free"),
    Rule("user_diet", "i (am|eat) dairy free", several=True, value="dairy-free"),
    Rule(
        "user_avoids",
        [
            "i (do not|no longer|can not) (eat|drink) {things}",
            "i (stopped|quit|gave up) (eating|drinking) {things}",
            "i (can not have|avoid) {allergen}",
        ],
        several=True,
    ),
    Rule("user_avoids", "i (stopped|quit|gave up) drinking", several=True, value="alcohol"),
    Rule("user_eats", "i eat {bare_things}", several=True),
    Rule("user_drinks", "i drink {bare_things}", several=True),
    # Family and pets
    Rule(
        "user_pet",
        [f"{_OWN} {{pet}}", "(i|we) (adopted|rescued|raise|got) {pet}", "i (love|adore|walk) my {pet}"],
        several=True,
    ),
    Rule("user_pet", f"my {{pet}} {_NAMED} {{name}}", several=True, value="{pet} named {name}"),
    Rule(
        "user_pet",
        ["my {pet} (died|passed away)", "i have no {pet}", "i (gave away|rehomed) {pet}"],
        several=True,
        ends=True,
    ),
    Rule("user_family", [f"{_HAVE} {{relative}}", "i (love|adore) my {relative}"], several=True),
    Rule("user_family", f"my {{relative}} {_NAMED} {{name}}", several=True, value="{relative} named {name}"),
    Rule("user_family", "with {relative}", several=True, after="user_marital_status"),
    Rule("user_family", "(of|to|with) {relative}", several=True, after="user_family_role"),
    Rule("user_family", "(i|we) had a baby", several=True, value="baby"),
    Rule("user_family", ["i have no {relative}", "i broke up with {relative}"], several=True, ends=True),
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
    # Work and study
    Rule(
        "user_job",
        [
            f"{_WORK} [full time|part time|full-time|part-time] as {{anything}}",
            "i (am|became|have been) {job}",
            "i am {job_state}",
            "i (have|got|started) a [new|part time|full time] job as {anything}",
            "i (was|got) (promoted to|hired as) {job}",
            "i (make|earn) (a|my) living as {anything}",
            "my (job|profession|occupation|job title|role) is {job}",
            "as {job} [,] i",
        ],
    ),
    Rule(
        "user_job",
        "i (sell|fix|repair|build|make|clean|write|design) {things} for a living",
        value="works with {things}",
    ),
    Rule("user_job", "as {anything}", after="user_workplace"),
    Rule("user_job", "[years old|year old] [,] {job}", after="user_age"),
    Rule("user_job", ", {job}", after="user_name"),
    Rule("user_job", "i am [a] stay at home {family_role}", value="stay at home {family_role}"),
    Rule("user_job", "i am self employed", value="self-employed"),
    Rule("user_job", "i (quit|lost|left) my job", ends=True),
    Rule(
        "user_workplace",
        [
            f"{_WORK} [full time|part time|full-time|part-time] (at|for) {{employer}}",
            "i work in {premises}",
            "i started [work] at {proper_name}",
            "i (am|serve) in {armed_force}",
            "i am employed by {employer}",
            "i (have|got|started) a [new|part time|full time] job (at|with) {employer}",
            "i teach at {employer}",
            "my (employer|workplace) is {proper_name}",
            "my company is called {name}",
        ],
    ),
    Rule("user_workplace", "i work on {farm|ranch|ship|boat|rig}"),
    Rule("user_works_in", "i work in {field}"),
    Rule("user_works_with", "i work with {bare_things}", several=True),
    Rule("user_workplace", ["at {employer}", "for {proper_name}"], after="user_job"),
    Rule("user_work_style", "i work from home", value="from home"),
    Rule("user_work_style", "i work {nights|weekends|shift|shifts}"),
    Rule(
        "user_workplace",
        [
            "i (quit|left|resigned from|got fired from|was fired from|was laid off from) {employer}",
            "i (quit|lost|left) my job",
            "i stopped working (at|for) {employer}",
            "i (got|was) (fired|laid off)",
            "i no longer work there",
        ],
        ends=True,
    ),
    Rule("user_teaches", "i teach {field}", several=True),
    Rule(
        "user_school",
        [
            "i (go to|attend|am in|am attending|am enrolled in|started) {school}",
            "i am a (freshman|sophomore|junior|senior) (in|at) {school}",
            "i (study|am studying|am enrolled|am a student) at {employer}",
        ],
    ),
    Rule("user_school", "at {employer}", after="user_studies"),
    Rule(
        "user_studies",
        [
            "i (study|am studying|major in|am majoring in|am learning) {field}",
            "i am learning [how] to [play|speak] {anything}",
            "i am {x_major}",
            "i (am going to|go to|am in) (school|college) for {field}",
            "my major is {field}",
        ],
        several=True,
    ),
    Rule(
        "user_education",
        ["i (graduated|graduated from) {school}", "i graduated from {anything}", "i majored in {field}"],
        several=True,
    ),
    Rule(
        "user_education",
        "i (have|hold|earned) {degree} in {field}",
        several=True,
        value="{degree} in {field}",
    ),
    Rule("user_education", "i (have|hold|earned) {degree}", several=True),
    Rule(
        "user_goal",
        [
            "(i want|i hope|i am studying|i am training|my dream is|my goal is) to (be|become) {job}",
            "i dream of (being|becoming) {job}",
            "i am an aspiring {job}",
            "i am training for {marathon|triathlon|ironman|olympics}",
        ],
        several=True,
    ),
    Rule(
        "user_project",
        [
            "(i am|we are|i have been) (building|developing|working on) {project}",
            "i am (writing|making|creating) {app|game|novel|book|website|library|bot|thesis|film|podcast}",
            "my [current|side|new] project is (called|named) {name}",
            "my [current|side|new] project is {proper_name}",
        ],
    ),
    Rule("user_project", "(called|named) {name}", after="user_project"),
    Rule("user_project", "i (finished|stopped|quit) (building|working on) {project}", ends=True),
    # Places and languages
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
    # Belongings
    Rule("user_vehicle", ["i (drive|ride) {vehicle}", f"{_OWN} {{make_of_car}}", "i bought {make_of_car}"]),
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
            "i (run|started) my own {business|company|shop}",
        ],
        several=True,
    ),
    Rule("user_owns", "i sold {anything}", several=True, ends=True),
    Rule(
        "user_collects",
        ["i collect {things}", "i have a [large|big|huge] collection of {things}"],
        several=True,
    ),
    Rule("user_tool", "i (use|code in|program in|switched to) {bare_things}", several=True),
    Rule("user_tool", "i (stopped using|quit using|switched from) {things}", several=True, ends=True),
    # Tastes
    Rule(
        "user_favorite_{topic}",
        [
            "my [all time|all-time|absolute] favorite {topic} (is|are|has to be|would be) [to] {title}",
            "{thing} (is|are) my [all time|all-time|absolute] favorite {topic}",
        ],
    ),
    Rule("user_favorite_{topic}", "my favorite {topic} to (eat|do|play|watch|read|visit|go) is [to] {title}"),
    Rule(
        "user_preference",
        [
            "i prefer [using|to use|to drink|to eat] {choice}",
            "i prefer to {activity}",
            "my preference is {thing}",
            "my preferred {topic} is {thing}",
        ],
        several=True,
    ),
    Rule(
        "user_like",
        [
            f"{_LIKE} {_TO_ENJOY} {{things}}",
            f"{_LIKE} {_ENJOYING} {{anything}}",
            f"{_LIKE} to go to the {{anything}}",
            f"{_LIKE} to {{activity}}",
            f"{_LIKE} {{thing}}",
            "i (love|adore) to (go to|visit) {things}",
            f"{_LIKE} to (play with|spend time with|hang out with|be with) my {{anything}}",
            "i am (into|obsessed with|passionate about|addicted to|fond of|crazy about) {thing}",
            "i am a [big|huge|massive|great] fan of {thing}",
            "i am {x_fan}",
            "i (listen to|watch) {things}",
            "i read {reading}",
            "i have (loved|liked|enjoyed|a passion for) {thing}",
            "{thing} (is|are) my (favorite|favorites|passion)",
            "{thing} is one of my (favorite|favorites|passions)",
            "my (favorite is|favorites are|passion is) {thing}",
        ],
        several=True,
    ),
    Rule(
        "user_dislike",
        [
            f"{_DISLIKE} ({_TO_ENJOY}|{_ENJOYING}) {{things}}",
            f"{_DISLIKE} to {{activity}}",
            f"{_DISLIKE} {{thing}}",
            "i (am not a fan of|am not a big fan of|am not fond of|do not care for) {thing}",
            "my least favorite {topic} is {thing}",
        ],
        several=True,
    ),
    Rule(
        "user_fear",
        "i (am afraid|am scared|am terrified|have a fear|have a phobia) of {things}",
        several=True,
    ),
    Rule(
        "user_hobby",
        [
            "my [main|favorite] (hobby is|hobbies are|hobbies include|pastime is) [to] {thing}",
            "{thing} (is|are) (my|a) (hobby|hobbies)",
            "i (play|can play|have been playing|practice|practise) {things}",
            "i [can|know how to] {pastime}",
            "one of my hobbies is {thing}",
            "i (ride|grow|make) [my own] {horses|bikes|motorcycles|vegetables|flowers|jewelry|candles|pottery}",
            "i go to the {gym|pool|dojo} (every|daily|twice|on)",
            "i spend (a lot of|most of my|all my) [free|spare] time [playing|watching] {things}",
            "i go {doing}",
            "i (took up|spend my free time|spend my spare time|spend my weekends) {doing}",
            "i (do|write|run) {yoga|pilates|karate|crossfit|ballet|puzzles|poetry|poems|stories|marathons}",
        ],
        several=True,
    ),
    Rule("user_hobby", "i work out (every|daily|at|twice|three|four|five)", several=True, value="work out"),
    Rule("user_hobby", "i run (every|daily|twice|three|four|five)", several=True, value="running"),
    Rule("user_member_of", ["i (am in|am on|belong to|am a member of|am part of) {group}"], several=True),
    Rule("user_hobby", "i (stopped|quit|gave up) [playing] {things}", several=True, ends=True),
    # The person. The name is last because "I'm Catholic" and "I'm Vegan" look like one.
    Rule("user_age", ["i (am|turned) {age}", "my age is {age}"]),
    Rule("user_age", ", {age}", after="user_name"),
    Rule("user_birthday", "my birthday is [on|in] {date}"),
    Rule("user_gender", "i am {gender}"),
    Rule("user_gender", "[year old] {gender}", after="user_age"),
    Rule("user_pronouns", "my pronouns are {she/her|he/him|they/them|she/they|he/they}"),
    Rule("user_height", "i am {height}"),
    Rule("user_appearance", "i (have|have got|wear) {feature}", several=True),
    Rule("user_appearance", "my {hair|eyes} (is|are) {color}", several=True, value="{color} {hair}"),
    Rule("user_trait", "i am {trait}", several=True),
    Rule(
        "user_name",
        [
            "my [first|full|real|preferred] (name is|name is ,|name :|names) {name}",
            "(you can|you may|friends|people|they) call me {name}",
            "(everyone|everybody) calls me {name}",
            "i (prefer|like|want) to be called {name}",
            "i changed my name to {name}",
            "(call me|i am|i am called|i go by|address me as|refer to me as) {evident_name}",
            "(hi|hello|hey) [,|!|.] this is {evident_name}",
        ],
    ),
    Rule("user_name", "stop calling me {name}", ends=True),
)
