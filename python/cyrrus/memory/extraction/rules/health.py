"""Allergies, health and diet."""

from .rule import Rule

RULES = (
    Rule(
        "user_allergy",
        [
            "i (am|are) [a bit|a little] allergic to {anything}",
            "i have {listed_allergen}",
            "my {x_allergy}",
            "i have (allergies|an allergy|a severe allergy|an allergic reaction) to {anything}",
            "i (have|have got|suffer from|developed) {x_allergy}",
            "i have no allergies [,] (except|except for|besides|other than|apart from) {anything}",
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
            "i (am|have|have got|suffer from|live with) {condition}",
            "i (was|am|have been|got) diagnosed with {anything}",
        ],
        several=True,
    ),
    Rule("user_condition", "i have high blood pressure", several=True, value="high blood pressure"),
    Rule("user_condition", "i have a heart condition", several=True, value="heart condition"),
    Rule("user_condition", "i (use|am in) a wheelchair", several=True, value="uses a wheelchair"),
    Rule(
        "user_condition", "i (gave birth|had the baby|had my baby)", several=True, ends=True, value="pregnant"
    ),
    Rule("user_medication", "i (take|am taking|am on) {medicine}", several=True),
    Rule("user_medication", "i (stopped taking|quit taking|came off) {medicine}", several=True, ends=True),
    Rule(
        "user_diet",
        ["i (am|are|eat|keep|went|became|have been|have gone) {diet}", "i (am on|follow|eat) {x_diet}"],
        several=True,
    ),
    Rule("user_diet", "i (stopped|quit|gave up) being {diet}", several=True, ends=True),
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
    Rule("user_eats", "i eat [too much|too many] {bare_things}", several=True),
    Rule("user_drinks", "i drink [too much|too many] {bare_things}", several=True),
)
