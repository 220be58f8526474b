"""What a fact's key says about it."""


def is_essential(key: str) -> bool:
    """Whether the fact is the user's name or bears on their safety."""
    return key in ("user_name", "user_allergy")
