import json

from tests.support import assert_one_line, invoke


async def test_the_owner_lists_and_removes_memories(say, bridge):
    await say("Remember that my bus is the 42.")
    command = ("saccade-bridge", "memories", "--data", bridge.data)
    assert json.loads(invoke(*command, "--json").stdout)["text"] == "my bus is the 42"
    assert_one_line(invoke(*command, "--forget", "q9"), "no memory has the id q9")
    assert "forgotten" in invoke(*command, "--forget", "q1").stdout
    await say("Is that my bus?")
    assert "42" not in say.prompt
