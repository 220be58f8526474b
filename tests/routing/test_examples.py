import asyncio
import random
from types import SimpleNamespace

import pytest

from cyrrus.routing import examples as examples_module
from cyrrus.routing.examples import ExampleIndex
from cyrrus.search.encoder import resolve_encoder
from cyrrus.search.query import Query
from tests.embedders import Thesaurus

SLIDES = {
    "refunds": ["I want a refund for this order", "how do I get my money back"],
    "weather": ["will it rain tomorrow", "what is the forecast for the weekend"],
}
EXAMPLES = [text for texts in SLIDES.values() for text in texts]
NO_TOPIC = ["yes", "thanks", "ok", "why?", "how do I?", "", "🙂", "who wrote Hamlet", "how do I bake bread"]
EMBEDDERS = [False, Thesaurus(), Thesaurus(bias=2), pytest.param("auto", marks=pytest.mark.model)]


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CYRRUS_CACHE_DIR", str(tmp_path))


def index_of(slides, embedder=False):
    return ExampleIndex(slides, resolve_encoder(embedder))


async def selected(index, text):
    return [slide_id for slide_id, _ in await index.select(Query(text))]


@pytest.mark.parametrize("embedder", EMBEDDERS)
@pytest.mark.parametrize("slides", [SLIDES, {"refunds": SLIDES["refunds"][:1]}])
async def test_a_few_examples_route_their_topic_and_nothing_else(slides, embedder):
    index = index_of(slides, embedder)
    assert await selected(index, "can you refund my orders?") == ["refunds"]
    assert [text for text in NO_TOPIC if await selected(index, text)] == []


@pytest.mark.parametrize("embedder", EMBEDDERS[1:])
async def test_meaning_routes_what_wording_cannot(embedder):
    for text, slide in (("reimburse me", "refunds"), ("any drizzle?", "weather")):
        assert await selected(index_of(SLIDES), text) == []
        assert await selected(index_of(SLIDES, embedder), text) == [slide]


async def test_small_talk_routes_to_a_slide_that_is_about_it():
    index = index_of(SLIDES | {"thanks": ["thanks", "thank you so much"]})
    assert await selected(index, "Thanks!") == ["thanks"]


async def test_unspaced_scripts_and_numbers():
    index = index_of({"天气": ["明天天气怎么样", "今天会下雨吗"], "404": ["error 404"], "500": ["error 500"]})
    assert await selected(index, "北京明天会下雨吗") == ["天气"]
    assert (await selected(index, "I see error 500"))[0] == "500"


async def test_equal_slides_come_in_config_order_and_at_most_three():
    index = index_of({name: ["reset my password"] for name in "edcba"})
    assert await selected(index, "password reset") == ["e", "d", "c"]
    assert [name for name, _ in await index.rank(Query("password reset"), 9)] == list("edcba")


@pytest.mark.parametrize("embedder", EMBEDDERS[:2])
async def test_rank_has_no_threshold(embedder):
    index, query = (
        index_of(SLIDES, embedder),
        Query("giraffes juggle purple lanterns near frozen harbours behind old castles every weekend"),
    )
    assert await index.select(query) == []
    [(slide, score)] = await index.rank(query, 1)
    assert slide == "weather"
    assert 0 < score < 1
    assert await index.rank(query, 0) == []
    assert await index.rank(Query("?"), 3) == [("refunds", 0), ("weather", 0)]


@pytest.mark.parametrize("embedder", EMBEDDERS[:2])
@pytest.mark.parametrize("slides", [{}, {"none": []}, {"blank": ["", "?!"]}])
async def test_examples_without_words_match_nothing(slides, embedder):
    assert await selected(index_of(slides, embedder), "some words?!") == []


async def test_ten_thousand_slides_need_no_tuning():
    rng = random.Random(0)
    names = ["".join(rng.choices("bcdfgklmnprtvz", k=8)) for _ in range(10_000)]
    index = index_of({name: [f"how do I install {name}", f"{name} is broken"] for name in names})
    for name in names[::500]:
        assert await selected(index, f"please help, {name} crashed") == [name]
    assert await selected(index, "what a lovely sunset") == []


async def test_examples_are_embedded_once_and_not_again_after_a_restart():
    first, second = Thesaurus(), Thesaurus()
    index = index_of(SLIDES, first)
    assert await asyncio.gather(*(selected(index, "reimburse me") for _ in range(5))) == [["refunds"]] * 5
    assert [text for text in first.texts if text in EXAMPLES] == EXAMPLES
    assert await selected(index_of(SLIDES, second), "reimburse me") == ["refunds"]
    assert not set(second.texts) & set(EXAMPLES)


def test_one_index_serves_successive_loops():
    index = index_of(SLIDES, Thesaurus())
    assert [asyncio.run(selected(index, "reimburse me")) for _ in range(2)] == [["refunds"]] * 2


async def test_wording_routes_while_the_embedder_is_down_or_slow(monkeypatch):
    monkeypatch.setattr(examples_module, "LEARNING_PATIENCE", 0.05)
    state, release = SimpleNamespace(down=True), asyncio.Event()

    async def embed(texts):
        if state.down:
            raise ConnectionError
        await release.wait()
        return Thesaurus().embed(texts)

    index = index_of(SLIDES, SimpleNamespace(embed=embed))
    for state.down in (True, False):
        assert await selected(index, "heavy rain expected") == ["weather"]
        assert await selected(index, "reimburse me") == []
    release.set()
    await index._learning[0]
    assert await selected(index, "reimburse me") == ["refunds"]


BOOKINGS = {
    "hotel": [
        "Yes, that sounds good. I also need a hotel for tomorrow",
        "Thank you. Now find me a room for 2 on March 3rd",
    ],
    "taxi": ["That is all I need there, so get me a cab at 7 pm", "Great, thanks. Please call a taxi"],
}
FOLLOW_UPS = [
    "Yes, that sounds good.",
    "Thank you, that is all I need",
    "at 7 pm",
    "7:30pm tomorrow",
    "For 2, on March 3rd.",
    "Great, thanks!",
    "what about tomorrow?",
    "好的，谢谢",
]


@pytest.mark.parametrize("embedder", EMBEDDERS)
async def test_follow_ups_do_not_fire_slides_whose_examples_say_them_in_passing(embedder):
    index = index_of(BOOKINGS, embedder)
    assert [text for text in FOLLOW_UPS if await selected(index, text)] == []
    assert await selected(index, "Yes, that sounds good. And a taxi, please") == ["taxi"]


@pytest.mark.parametrize("embedder", EMBEDDERS[::3])
async def test_slides_about_small_talk_get_their_own_kind_of_it(embedder):
    chat = {
        "agree": ["yes", "sure, sounds good", "that is correct"],
        "thanks": ["thanks a lot", "thank you", "I appreciate it"],
        "greet": ["hello", "hi there", "good morning"],
    }
    index = index_of(SLIDES | chat, embedder)
    for text, slide in (("Yes, that sounds good.", "agree"), ("ok, thank you!", "thanks"), ("Hi!", "greet")):
        assert await selected(index, text) == [slide]
    assert await selected(index, "at 7 pm") == []


async def test_an_example_routes_to_its_slide_even_with_no_topical_word():
    support = ["I need help", *(f"contact {whom}" for whom in ("support", "sales", "staff", "billing", "IT"))]
    assert await selected(index_of(SLIDES | {"support": support}), "I need help!") == ["support"]


async def test_a_turn_of_phrase_is_no_topic_for_a_small_bot():
    index = index_of(SLIDES)
    for text in ("I want a pizza", "how do I reset my password", "what is the capital of France"):
        assert await selected(index, text) == []
