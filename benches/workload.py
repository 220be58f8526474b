"""A bot and its traffic, made from CLINC150's requests. Imports nothing of cyrrus, so any peer can use it."""

import json
import random
from pathlib import Path

FACTS = [
    "my name is {name}",
    "I live in {place}",
    "I work at {name} Labs",
    "I prefer {word}",
    "I'm building {word}",
]
NAMES = ["Ada", "Bruno", "Chen", "Dalia", "Emeka", "Farah", "Goran", "Hana", "Ivo", "Jun"]
PLACES = ["Lisbon", "Oslo", "Nairobi", "Lima", "Osaka", "Quebec", "Tunis", "Perth"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def requests(data: Path) -> list[str]:
    splits = json.loads((data / "clinc150" / "data_full.json").read_text(encoding="utf-8"))
    return [text for split in splits.values() for text, _ in split]


def word(number: int) -> str:
    """A different made-up word for each number, so that a trigger fires only where it was put."""
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4))


def slides(count: int, texts: list[str]) -> dict[str, dict]:
    """Five triggers and about 40 tokens a slide."""
    dice = random.Random(count)
    config: dict[str, dict] = {"core_lamp": {"content": "You are the support bot of a bank. Be brief."}}
    for number in range(count):
        triggers = [word(5 * number + offset) for offset in range(5)]
        config[f"slide_{number}"] = {"content": ". ".join(dice.sample(texts, 4)) + ".", "triggers": triggers}
    return config


def messages(count: int, slide_count: int, texts: list[str], seed: int) -> list[str]:
    """Real requests. Each names one slide's trigger, and a fifth of them state a fact."""
    dice = random.Random(seed)
    made = []
    for text in dice.sample(texts, count) if count <= len(texts) else dice.choices(texts, k=count):
        message = f"{text} {word(dice.randrange(5 * slide_count))}"
        if dice.random() < 0.2:
            fact = dice.choice(FACTS).format(
                name=dice.choice(NAMES), place=dice.choice(PLACES), word=word(10**6 + dice.randrange(999))
            )
            message = f"{fact}. {message}"
        made.append(message)
    return made
