from tests.fakes.model_server import texts_in
from tests.fakes.pupil import HELPFUL


async def test_a_replay_is_paired_held_out_and_sees_only_older_memories(school):
    school.confirm()
    school.fail()
    assert await school.step() == {HELPFUL["name"]: "added"}
    arms = {}
    for body in school.model.script.asked:
        *_, notes, question = texts_in(body)
        arms.setdefault(question, []).append(HELPFUL["content"] in body["messages"][0]["content"])
        assert not any(f"animal is c{n}?" in notes for n in range(int(question[-2]), 10))
    assert arms == {f"Which animal is c{n}?": [False, True] for n in range(10)}
    assert "A cat." in notes
