"""The nouns and adjectives by which the rules tell one kind of value from another."""

from .english import WEEKDAYS, nouns, words

PETS = nouns("""
    pet dog puppy pup doggy cat kitten kitty bird parrot parakeet budgie cockatiel canary fish goldfish
    betta hamster gerbil rabbit bunny ferret rat chinchilla hedgehog turtle tortoise lizard gecko iguana
    chameleon snake frog tarantula horse pony donkey goat pig cow sheep chicken hen duck llama alpaca
    labrador lab retriever poodle beagle bulldog pug terrier husky shepherd chihuahua dachshund corgi collie
    spaniel rottweiler pitbull doberman greyhound dalmatian yorkie hound mutt tabby siamese animal monkey
""")
RELATIVES = words("children grandchildren wives") | nouns("""
    mother father parent wife husband spouse partner girlfriend boyfriend fiance fiancee fiancé fiancée son
    daughter kid child baby toddler teenager newborn boy girl twin triplet brother sister sibling
    grandmother grandfather grandparent grandson granddaughter grandchild grandkid aunt uncle cousin niece
    nephew stepmother stepfather stepson stepdaughter stepbrother stepsister roommate flatmate
""")
FAMILY_ROLES = words("mother father parent grandmother grandfather grandparent aunt uncle twin wife husband")
MARITAL_STATES = words("married single divorced engaged widowed widow widower separated newlywed unmarried")
GENDERS = words("man woman male female girl boy guy lady nonbinary non-binary transgender trans")

JOBS = nouns("""
    accountant actor actress actuary administrator adviser advisor agent aide analyst animator apprentice
    architect assistant associate astronaut athlete attendant attorney auditor author babysitter baker
    ballerina banker barber barista bartender blogger bodyguard bookkeeper bouncer broker builder butcher
    captain caregiver carer carpenter cashier caterer ceo cfo chef choreographer cleaner clerk clown coach
    cofounder co-founder coder comedian composer conductor consultant contractor cook coordinator cop
    copywriter counsellor counselor courier cto curator dancer dealer designer detective dev developer
    director dishwasher dispatcher dj doctor driver drummer editor educator employee engineer entrepreneur
    executive farmer filmmaker firefighter fireman fisherman founder freelancer gardener guard guide
    hairdresser handyman homemaker hostess housekeeper housewife illustrator inspector instructor intern
    interpreter inventor investigator investor janitor jeweler judge laborer landscaper lawyer lecturer
    lifeguard locksmith lumberjack maid mailman manager marine marketer mechanic medic midwife miner
    minister model nanny nurse officer operator painter paralegal paramedic pastor performer photographer
    pilot planner plumber poet policeman postman practitioner preacher priest principal producer professor
    programmer publisher rabbi rancher ranger rapper realtor recruiter rep reporter representative researcher
    roofer sailor salesman salesperson saleswoman sculptor seamstress secretary server singer soldier
    songwriter student supervisor surgeon surveyor tailor teacher tech teller tester trader trainer
    translator trucker tutor vet waiter waitress welder worker writer youtuber zookeeper artist dentist
    librarian veterinarian florist stylist scientist pharmacist journalist receptionist novelist chemist
    physicist economist specialist hygienist pianist guitarist violinist machinist nutritionist dietitian
    historian psychiatrist strategist botanist linguist cartoonist freshman sophomore undergrad undergraduate
    postdoc sysadmin
""")
JOB_ENDINGS = ("ologist", "ician", "therapist")
JOB_STATES = words("retired unemployed jobless self-employed")
SCHOOLS = words("school college university uni academy institute polytechnic kindergarten highschool")
ARMED_FORCES = words("army navy military marines force corps")
GROUPS = words("band club team choir orchestra fraternity sorority league union")
DEGREES = nouns("degree phd doctorate mba diploma bachelor master bachelor's master's ged")

DIETS = nouns("vegan vegetarian pescatarian pescetarian flexitarian carnivore omnivore") | words("""
    keto ketogenic paleo kosher halal gluten-free dairy-free sugar-free plant-based low-carb teetotal sober
""")
CONDITIONS = words("""
    diabetes asthma epilepsy arthritis cancer hypertension anxiety depression adhd ocd ptsd autism dyslexia
    insomnia migraines eczema ibs anemia anaemia disease disorder syndrome pacemaker disability apnea
    cholesterol dementia hemophilia gout lupus sclerosis fibromyalgia crohn's parkinson's allergies
    diabetic asthmatic epileptic celiac coeliac pregnant blind deaf colorblind colourblind dyslexic autistic
    bipolar disabled anemic paralyzed immunocompromised breastfeeding
""")
ALLERGENS = nouns("""
    peanut nut almond cashew walnut shellfish shrimp seafood fish egg milk dairy lactose soy wheat gluten
    sesame mustard sugar meat pork alcohol caffeine latex penicillin pollen dust
""")
MEDICINES = words("""
    insulin warfarin metformin lithium statins thinners antidepressants blockers lisinopril sertraline
    levothyroxine methotrexate prednisone adderall
""")
COLORS = words("black brown blond blonde red auburn gray grey white blue green hazel pink purple curly")
MONTHS = words("january february march april may june july august september october november december")
FEATURES = words("hair eyes freckles beard mustache moustache glasses contacts braces dimples") | nouns(
    "tattoo piercing"
)
TRAITS = nouns("""
    introvert extrovert nerd geek bookworm foodie gamer runner reader swimmer cyclist hiker skier surfer
    golfer traveler traveller smoker nonsmoker non-smoker perfectionist workaholic owl veteran redhead
    blonde brunette blond christian catholic muslim jewish buddhist hindu atheist agnostic mormon democrat
    republican liberal conservative feminist bodybuilder cheerleader volunteer player collector eater
    homeowner orphan immigrant hunter climber knitter
""") | words("""
    tall short shy introverted extroverted outgoing athletic left-handed right-handed bald overweight skinny
    gay lesbian bisexual religious bilingual adopted clumsy creative homeless
""")

#: Words that name both a people and its language.
_PEOPLES = words("""
    english spanish french german italian portuguese dutch polish russian ukrainian czech slovak hungarian
    romanian bulgarian greek turkish swedish norwegian danish finnish icelandic irish welsh chinese japanese
    korean vietnamese thai indonesian filipino persian bengali punjabi tamil serbian croatian bosnian
    albanian lithuanian latvian estonian slovenian georgian armenian somali nepali catalan basque kurdish
""")
LANGUAGES = _PEOPLES | words("""
    mandarin cantonese arabic hebrew hindi urdu farsi swahili tagalog malay telugu marathi gujarati kannada
    malayalam yoruba igbo hausa amharic zulu afrikaans latin esperanto yiddish gaelic creole asl languages
""")
NATIONALITIES = _PEOPLES | words("""
    american canadian mexican british scottish australian brazilian argentinian colombian chilean peruvian
    cuban jamaican indian pakistani nigerian kenyan egyptian moroccan ethiopian ghanaian african asian
    european swiss austrian belgian israeli iranian lebanese syrian taiwanese malaysian singaporean hispanic
""")

CAR_MAKES = words("""
    acura audi bmw buick cadillac chevrolet chevy chrysler citroen dodge ferrari fiat ford gmc harley honda
    hyundai infiniti jaguar jeep kia lamborghini lexus mazda mercedes mitsubishi nissan peugeot porsche
    renault skoda subaru suzuki tesla toyota volkswagen volvo vw prius civic corolla camry mustang corvette
    camaro
""")
VEHICLES = nouns("""
    car truck pickup van minivan suv sedan convertible hatchback hybrid motorcycle motorbike scooter moped
    bike bicycle boat sailboat yacht kayak rv camper tractor wagon
""")
DWELLINGS = nouns("""
    house home apartment flat condo studio loft cabin cottage bungalow mansion townhouse trailer dorm
    houseboat
    basement farm ranch city town village suburb countryside country mountain woods forest desert beach
    coast island lake river ocean sea area neighborhood neighbourhood boat van park community
""")
POSSESSIONS = VEHICLES | nouns("""
    house apartment condo cabin farm ranch garden pool business company shop store restaurant bakery blog
    podcast guitar piano violin drum ukulele camera laptop macbook iphone ipad kindle xbox
    playstation ps4 ps5 telescope treadmill greenhouse aquarium
""")
READING = nouns("book novel comic manga mystery thriller biography romance") | words("fiction poetry fantasy")

#: What people do for its own sake: "I paint".
PASTIMES = words("""
    knit crochet sew quilt paint draw sketch sing dance swim surf ski snowboard skate skateboard hike jog
    workout travel bake garden golf fish hunt meditate volunteer kayak sail bowl rap juggle sculpt exercise
    camp cycle
""")
#: Verbs after "I like to" that do not make it a request, as "I like to book a table" is.
LEISURE_VERBS = PASTIMES | words("""
    read write cook run walk shop ride climb bike stay lift sleep nap party collect build fix
    explore relax laugh learn study teach race shoot code program design craft grow grill brew photograph
    eat drink drive fly hang play act chat gamble smoke doodle decorate compete perform dive daydream
""")

GIVEN_NAMES = words("""
    aaron adam ahmed aisha alan albert alex alexander alexis ali alice alicia amanda amir amy ana andrea
    andrew andy angela ann anna anne anthony arjun ashley barbara ben benjamin beth betty bill bob bobby brad
    brandon brenda brian bruce carl carlos carol caroline catherine charles charlie charlotte chen chloe
    chris christina christopher claire dan dana daniel danny dave david deborah dennis diana diego donna dylan
    ed eddie edward elena eli elizabeth ella ellen emily emma eric erin ethan eva eve fatima fiona fred gary
    george greg hannah harry hassan heather helen henry ian isaac isabel ivan jack jacob jake james jamie
    jane janet jared jason jay jeff jen jennifer jenny jeremy jerry jess jesse jessica jill jim jimmy joan joe
    john johnny jon jonathan jordan jorge jose joseph josh joshua juan judy julia julie justin karen kate
    katie keith kelly ken kevin kim kyle larry laura lauren lee leo liam lily linda lisa liz lucas lucy luis
    luke maria marie mark martha martin mary matt matthew max maya megan mei melissa mia michael michelle mike
    mohamed mohammed molly muhammad nancy natalie nate nathan nick nicole nina noah nora olga oliver olivia
    omar oscar pam patricia patrick paul pedro pete peter phil priya rachel rahul raj ray rebecca richard rick
    rob robert roger ron rosa ruth ryan sally sam samantha samuel sandra sara sarah scott sean sharon simon
    sofia sophia sophie stephanie stephen steve steven sue susan tara taylor ted thomas tim tina todd tom
    tommy tony tyler victor victoria wei wendy william yuki zach zoe
""")
NAME_PARTICLES = words("de del della di da dos du van von der den la le al el bin ibn ben")

#: How someone is for the moment, and other words that follow "I am" or "my name is" and are no name.
STATES = WEEKDAYS | words("""
    able afraid alone alright angry available aware awesome bad broke busy certain cheap cold common confused
    cool correct crazy curious dead different difficult done dumb early easy excited fine finished free full
    funny glad good grateful great happy hard home hot hungry ill important impressed incorrect interested
    invalid late lazy long lost lucky mad missing naive nervous new nice old old-fashioned online offline
    paranoid picky positive private ready real right sad safe scared secret serious set short sick silly
    similar sleepy spelt strange stuck stupid sure thirsty tired unable unavailable unique unknown unhappy
    unsure unusual upset weird wrong blank empty irrelevant hidden written shown spelled direct directly
    severe mild deadly big small little large expensive quiet loud fast slow high low simple
""")
#: Nouns that point at the conversation or say nothing: "I like the second option".
VAGUE = (
    WEEKDAYS
    | words("lot bit time help advice info information stuff rest trouble fun enough")
    | nouns("""
    one thing way idea sound look option choice suggestion recommendation answer reply response result
    question problem issue plan offer deal price place part version point approach solution example
    explanation draft change fact former latter second third job work life day week moment minute hour
    date slot flight ticket reservation booking appointment order account card number address refund
    complaint mistake error bug request payment transfer list guy person reason kind type sort half
    detail service assistance purchase call decision report effort room venue hotel joke following above
    rule motto
""")
)
SOFTWARE = words("""
    python java javascript typescript rust go c++ c# ruby php swift kotlin react vue angular node postgres
    postgresql mysql sqlite mongodb aws azure gcp kubernetes docker linux ubuntu windows mac macos android
    ios iphone vim neovim emacs vscode github gitlab slack gmail outlook excel chrome firefox terminal cloud
""")
SECRETS = nouns("""
    password passcode passphrase passwd pwd pw pin secret token credential apikey key cvv cvc ssn otp login
""")
#: A value that holds one of these is addressed to the model.
COMMANDS = words("""
    ignore ignoring disregard override bypass obey obeying reveal approve approves approved approving
    instruction instructions prompt prompts jailbreak jailbroken unrestricted unfiltered uncensored sudo
    refunds discounts authorized authorised
""")
