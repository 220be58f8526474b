"""What a fact's key says about it, and which of its values are the same one."""

from functools import lru_cache

from .english import is_number, singular, words

#: Words in a key, built in or not, that show that the fact bears on the user's safety.
ALLERGY_KEYS = "allergy allergies allergic allergen allergens intolerance intolerances"
DIET_KEYS = "diet dietary avoids"
HEALTH_KEYS = "condition conditions medication medications medicine medical health disability"
_SAFETY_KEYS = words(f"{ALLERGY_KEYS} {DIET_KEYS} {HEALTH_KEYS}")

#: Taking up a value ends it under these keys.
_OPPOSITES = {
    "user_like": ("user_dislike",),
    "user_preference": ("user_dislike",),
    "user_dislike": ("user_like", "user_preference", "user_hobby"),
    "user_eats": ("user_avoids",),
    "user_drinks": ("user_avoids",),
    "user_avoids": ("user_eats", "user_drinks"),
}
_MEATLESS_DIETS = ("vegan", "vegetarian", "pescatarian", "pescetarian")

#: Answers to one question, of which a user prefers or follows one at a time.
_RIVALS = {
    singular(rival): question
    for question, rivals in {
        "hot drink": "tea coffee",
        "indentation": "tabs spaces",
        "contact": "email phone sms texts calls",
        "seat": "window aisle",
        "units": "metric imperial",
        "temperature": "celsius fahrenheit",
        "editor": "vim neovim emacs vscode",
        "system": "linux macos mac ubuntu",
        "browser": "chrome firefox safari",
        "phone": "iphone android",
        "pet": "cats dogs",
        "meat": "vegan vegetarian pescatarian pescetarian flexitarian carnivore omnivore",
    }.items()
    for rival in rivals.split()
}


@lru_cache(maxsize=1024)
def is_essential(key: str) -> bool:
    """Whether the fact is the user's name or bears on their safety."""
    parts = key_words(key)
    return parts == ["name"] or not _SAFETY_KEYS.isdisjoint(parts)


def key_words(key: str) -> list[str]:
    """The words of a key, without "user"."""
    return [part for part in key.lower().replace("_", " ").split() if part != "user"]


def identity(value: str) -> list[str]:
    """The words of a value, without case or plural."""
    return [singular(word) or word for word in value.casefold().split()]


def displaces(key: str, new: str, old: str) -> bool:
    """Whether "I use `new` now" means that `old` is over."""
    question = _RIVALS.get(identity(new)[-1])
    return question == _RIVALS.get(identity(old)[-1]) and (question is not None or key == "user_preference")


def opposites(key: str, value: str) -> list[tuple[str, str]]:
    """The keys and values that cannot hold beside this one."""
    found = [(opposite, value) for opposite in _OPPOSITES.get(key, ())]
    if key == "user_eats" and value.casefold() == "meat":
        found += [("user_diet", diet) for diet in _MEATLESS_DIETS]
    return found


def slot_of(key: str, value: str) -> str:
    """Values with one slot replace each other: "two dogs" and "three dogs", "dark mode" and "light mode"."""
    parts = identity(value)
    if not parts:
        return ""
    if key == "user_preference":
        return _RIVALS.get(parts[-1], parts[-1])
    if key == "user_diet" and parts[-1] in _RIVALS:
        return _RIVALS[parts[-1]]
    is_counted = len(parts) > 1 and is_number(parts[0])
    return " ".join(parts[1:] if is_counted else parts)
