"""Age, looks and name."""

from .rule import Rule

RULES = (
    Rule("user_age", ["i (am|turned) {age}", "my age is {age}"]),
    Rule(
        "user_age", "i am in my {twenties|thirties|forties|fifties|sixties|seventies|20s|30s|40s|50s|60s|70s}"
    ),
    Rule("user_age", ", {age}", after="user_name"),
    Rule("user_birthday", ["my birthday is [on|in] {date}", "i was born (on|in) {date}"]),
    Rule("user_gender", "i am {gender}"),
    Rule("user_gender", "[year old] {gender}", after="user_age"),
    Rule("user_pronouns", "my pronouns are {she/her|he/him|they/them|she/they|he/they}"),
    Rule("user_height", "i am {height}"),
    Rule("user_appearance", "i (have|have got|wear) {feature}", several=True),
    Rule("user_appearance", "my {hair|eyes} (is|are) {color}", several=True, value="{color} {hair}"),
    Rule("user_appearance", "i (dye|dyed) my hair {color}", several=True, value="{color} hair"),
    Rule("user_trait", "i am {trait}", several=True),
    Rule("user_trait", "i am left handed", several=True, value="left-handed"),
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
