import base64

from tests.support import seen


async def test_an_answer_shows_the_very_pictures_that_the_model_got(owner, model):
    await owner.link.upload([seen(f"k{n}", 10 * n, n) for n in range(1, 4)])
    await owner.say("Remember that I am allergic to peanuts.")
    await owner.say("Can I eat this, with my allergy?", id="q")
    page = await owner.get("/answers/q")
    parts = [part for part in model.requests[0]["messages"][-1]["content"] if "image_url" in part]
    sent = [base64.b64decode(part["image_url"]["url"].split(",")[1]) for part in parts]
    assert [(await owner.get(link)).body for link in page.links(".*/pictures/.*")] == sent
    for shown in (
        "It is a cat.",
        "check-food-and-medicine",
        "peanuts",
        "900 in, 12 out",
        "$0.0024",
    ):
        assert shown in page.text


async def test_a_typed_question_is_paid_for_once_and_a_correction_is_used(owner, bridge, model):
    form = (await owner.form("/", "Ask")).fields | {"question": "What is my cat called?"}
    answer, again = await owner.post("/ask", form), await owner.post("/ask", form)
    assert (answer.path, len(model.requests)) == (again.path, 1)
    page = await owner.post(f"{answer.path}/verdict", verdict="wrong", truth="She is called Mo")
    assert "Corrected to: She is called Mo" in page.text
    await owner.say("What is my cat called?")
    assert "She is called Mo" in owner.say.prompt
    assert "Right." in (await owner.post(f"{answer.path}/verdict", verdict="right")).text
    assert "called Mo" not in (await owner.get("/memories")).text
    assert (await owner.post("/ask", question=" ")).status == 400


async def test_marking_it_wrong_again_leaves_a_correction(owner, bridge):
    await owner.say("What is that?", id="q")
    before = await owner.form("/answers/q", "Mark it wrong")
    corrected = await owner.submit(before, truth="a stoat")
    memory = bridge.wearer.memories.get("q")
    for form in (corrected.form("Mark it wrong"), before):
        page = await owner.submit(form)
        assert (page.status, "Corrected to: a stoat" in page.text) == (200, True)
    assert bridge.wearer.memories.get("q") == memory


async def test_an_answer_never_shows_a_memory_that_it_did_not_use(owner):
    await owner.say("What is my cat called?", id="first")
    await owner.post("/answers/first/verdict", verdict="wrong", truth="Mo")
    later = await owner.post("/ask", question="What is my cat called?")
    assert "called? Mo (corrected" in later.text
    await owner.post("/answers/first/verdict", verdict="wrong", truth="Tibbles")
    text = (await owner.get(later.path)).text
    assert ("Tibbles" in text, "since been changed" in text) == (False, True)


async def test_an_answer_that_lost_words_to_a_deletion_is_not_remembered_as_right(owner, bridge):
    await owner.say("What is that?", id="q")
    bridge.wearer.cases.redact(bridge.wearer.cases.get("q"), "A cat. (Deleted.)", [])
    assert (
        "cannot be marked right" in (await owner.post("/answers/q/verdict", verdict="right")).text
    )
    assert "has been deleted" in await owner.say("That's right.", after="q")
    assert bridge.wearer.memories.all() == []
