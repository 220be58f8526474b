"""Likes, dislikes, favourites and hobbies."""

from .rule import Rule

_LIKE = "i (like|love|enjoy|adore)"
_DISLIKE = "i (hate|dislike|detest|despise|loathe|can not stand|do not like|do not enjoy)"
# These verbs add nothing to their object: liking to eat pizza is liking pizza.
_TO_ENJOY = (
    "to (eat|drink|play|play with|watch|wear|listen to|go|go on|go for|do|make|take|work on|work with"
    "|learn about|read about|be around|spend time with|spend time in|hang out with|hang out at)"
)
_ENJOYING = (
    "(eating|drinking|playing|playing with|watching|wearing|listening to|going|going to|going on|going for"
    "|doing|visiting|spending time with|spending time in|spending time at|hanging out with|learning about"
    "|reading about|working on|working with|the color|the band|the movie|the show|the taste of|the smell of)"
)

RULES = (
    Rule(
        "user_favorite_{topic}",
        [
            "my [all time|all-time|absolute] favorite {topic} (is|are|has to be|would be) [to] {title}",
            "{thing} (is|are) my [all time|all-time|absolute] favorite {topic}",
        ],
    ),
    Rule(
        "user_favorite_{topic}",
        "my favorite {topic} to (eat|drink|do|play|watch|read|visit|go|be|cook|wear) is [to] {title}",
    ),
    Rule(
        "user_preference",
        [
            "i prefer [using|to use|to drink|to eat] {choice}",
            "i prefer to {activity}",
            "i prefer (to be|being) (contacted|reached) (by|via) {choice}",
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
            "i am a sucker for {thing}",
            "i (listen to|watch) [too much|too many] {things}",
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
    Rule("user_skill", "i am (good|great|skilled) at {bare_things}", several=True),
    Rule(
        "user_fear",
        "i (am afraid|am scared|am terrified|have a fear|have a phobia) of {things}",
        several=True,
    ),
    Rule(
        "user_hobby",
        [
            "my [main|favorite] (hobby is|hobbies are|hobbies include|pastime is) [to] {thing}",
            "{thing} (is|are) (my|a|one of my) (hobby|hobbies)",
            "i (play|can play|have been playing|practice|practise) {things}",
            "i [can|know how to] {pastime}",
            "one of my hobbies is {thing}",
            "i (ride|grow|make) [my own] {horses|motorcycles|vegetables|flowers|jewelry|candles|pottery}",
            "i go to the {gym|pool|dojo} (every|daily|twice|three|four|five|on)",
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
    Rule("user_member_of", "i (go to|attend) {church|mosque|synagogue} (every|on)", several=True),
    Rule("user_hobby", "i (stopped|quit|gave up) [playing] {things}", several=True, ends=True),
)
