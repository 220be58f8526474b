"""Work, study and projects."""

from .rule import Rule

_WORK = "i (work|am working|have been working|started working|am employed)"

RULES = (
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
    Rule("user_job", "i (am self employed|work for myself)", value="self-employed"),
    Rule("user_job", "i am unemployed", value="unemployed"),
    Rule("user_job", "i (am retired|retired|have retired)", value="retired"),
    Rule("user_job", "i (quit|lost|left) my job", ends=True),
    Rule(
        "user_workplace",
        [
            f"{_WORK} [full time|part time|full-time|part-time] (at|for) {{employer}}",
            "i work in {premises}",
            "i started [work] at {proper_name}",
            "i joined {proper_name} as (a|an)",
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
    Rule("user_works_with", "i (work with|sell|repair|restore|breed) {bare_things}", several=True),
    Rule("user_workplace", ["at {employer}", "for {proper_name}"], after="user_job"),
    Rule("user_workplace", "at {employer}", after="user_work_style"),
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
            "i am no longer (at|with) {proper_name}",
            "i (am unemployed|am retired|retired|have retired)",
        ],
        ends=True,
    ),
    Rule("user_teaches", "i (teach|coach) {field}", several=True),
    Rule(
        "user_school",
        [
            "i (go to|attend|am in|am attending|am enrolled in|started) {school}",
            "i am in my (first|second|third|last|final|senior) year (of|at|in) {school}",
            "i am a (freshman|sophomore|junior|senior) (in|at) {school}",
            "i (study|am studying|am enrolled|am a student) at {employer}",
        ],
    ),
    Rule("user_school", "i am in {x_grade}", value="{x_grade} grade"),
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
            "i (am going to|go to|am in) (school|college) to (be|become) {job}",
            "my dream job is [to be|being] {job}",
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
)
