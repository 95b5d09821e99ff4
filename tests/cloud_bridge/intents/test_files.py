import pytest
from cloud_bridge.intents.files import parse_permission, parse_undo


@pytest.mark.parametrize(
    ("permission", "sentences"),
    {
        "add": [
            "Add this to my shopping list",
            "Hey Jarvis, could you log this receipt, please?",
            "Save this business card.",
            "Put eggs on the shopping list.",
            "Add two tins of beans.",
            "Make a note that the boiler was serviced.",
            "Write that number down.",
            "Read this and add it to my notes.",
            "We're out of milk. Add it to my shopping list.",
            "Alright, log this receipt.",
            "Read this card and save it.",
            "Add milk and clear tape to my shopping list.",
            "Add washing-up liquid and 6 eggs.",
            "Remember to add milk to my shopping list.",
        ],
        "change": [
            "Take milk off my shopping list.",
            "Clear the list.",
            "Cross off the eggs.",
            "Remove milk from shopping list.",
            "Add tea to my list and take milk out of my list.",
        ],
        "read": [
            "What's on my shopping list?",
            "What's on the list?",
            "How much did I spend at the baker's?",
        ],
        None: [
            "What does this receipt say?",
            "Read the ingredients list.",
            "Read this note.",
            "Add up these prices.",
            "How much water should I add to this?",
            "Where did I put my keys?",
            "How do I log in here?",
            "Does this save energy?",
            "Can you check if the stove is off?",
            "Correct me if I'm wrong, is that the wine list?",
            "Can you add these prices for me?",
            "Add 15 percent tip to this bill.",
            "Save the Children, what is that?",
            "Can I cook this and save it for later?",
            "Remove the milk.",
            "Change of subject, what is this?",
        ],
    }.items(),
)
def test_the_words_settle_what_may_be_done(permission, sentences):
    assert {each: parse_permission(each) for each in sentences} == dict.fromkeys(
        sentences, permission
    )


def test_undo_is_a_whole_turn():
    assert {
        parse_undo(each)
        for each in (
            "Undo that.",
            "No, undo.",
            "Take that back!",
            "Oops, can you undo that for me?",
        )
    } == {"that"}
    assert parse_undo("How do I undo that knot?") is None
