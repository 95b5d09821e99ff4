import json

from tests.fakes.actor import in_turn
from tests.fakes.lit_rooms import BRIGHTEST, SECRET, SPLITS, answering


async def test_the_proposer_sees_the_sent_pictures_and_no_answer_or_held_out_question(play):
    model, writer = answering(), in_turn(BRIGHTEST)
    await play(model=model, writer=writer)
    (asked,) = writer.prompts
    sent = {picture.jpeg for prompt in model.prompts for picture in prompt.pictures}
    assert len(asked.pictures) == 3
    assert {picture.jpeg for picture in asked.pictures} <= sent
    traces = json.loads(asked.question)["traces"]
    assert sorted(each["question"].split("\n")[0] for each in traces) == [
        each.question for each in SPLITS.train
    ]
    assert traces[0]["evidence_visible"] == {
        "the light": False,
        "the room": True,
        "the lamp": False,
    }
    assert not any(SECRET in p.instructions + p.question for p in [asked, *model.prompts])
