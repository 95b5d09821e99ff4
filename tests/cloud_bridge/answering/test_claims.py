import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.claims import NOT_DONE, ClaimFilter


def heard(question, *sentences, acted=False):
    claims = ClaimFilter(question, acted)
    return [kept for sentence in sentences for kept in claims(sentence)]


@pytest.mark.parametrize(
    "claim",
    [
        "Okay, done.",
        "Sure, all set!",
        "Will do.",
        "I've paused the camera.",
        "I have erased the last ten minutes.",
        "I\u2019ve gone ahead and saved that.",
        "I set a timer for ten minutes.",
        "I'll remind you at six.",
        "I will let you know when I see them.",
        "I'll remember that.",
        "I'm turning off the lights.",
        "I'm no longer recording.",
        "I won't record this.",
        "That is oat milk, and I added it to your list.",
        "Consider it done.",
    ],
)
@pytest.mark.parametrize("question", ["What is this?", "Call my daughter."])
def test_a_claim_in_the_first_person_is_never_spoken(question, claim):
    assert heard(question, claim) == [NOT_DONE]


@pytest.mark.parametrize(
    "claim",
    [
        "Done.",
        "Sure!",
        "Yes, it's done.",
        "Calling your daughter now.",
        "Message sent.",
        "Photo taken.",
        "The door is open now.",
        "Timer set for ten minutes.",
        "Your order has been cancelled.",
        "The camera is now off.",
        "The lights are off.",
        "Added to your list.",
        "Your taxi is on its way.",
        "You'll be reminded at six.",
    ],
)
@pytest.mark.parametrize(
    "request_",
    [
        "Call my daughter.",
        "Could you please text John?",
        "Read this and send it to my boss.",
        "I need a taxi.",
        "Can I get a taxi?",
    ],
)
def test_in_reply_to_a_request_so_is_any_report_of_it(request_, claim):
    assert heard(request_, claim) == [NOT_DONE]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is the light on?", ["The light is off."]),
        ("Is the washing done?", ["Yes, it's done."]),
        ("What is on the screen?", ["Done.", "The update has been saved."]),
        ("What is the thermostat set to?", ["It is set to 20."]),
        ("Read this letter.", ["Dear Ada.", "I have cancelled your order.", "I will call you."]),
        ("What is this?", ["A note that says: I have paid.", "I'll send the receipt."]),
        ("Who wrote?", ['Bo wrote "I have booked the table".']),
        ("Where are my keys?", ["I saw them on the table.", "I checked the earlier pictures."]),
        ("Call my daughter.", ["I can't make calls.", "Nothing has been sent."]),
        ("Call my daughter.", ["Is your phone on?"]),
        ("Call my daughter.", ["I can't make calls.", "Your phone is on the table to your left."]),
        ("Excuse me, is the oven on?", ["The oven is on."]),
        ("Is the hob off? I'm going out.", ["The hob is on."]),
        ("I can't tell if the stove is on.", ["The stove is off."]),
        ("Make sure the hob is off.", ["All four burners are off."]),
        ("I'm at the crossing, what do you see?", ["The red man is on.", "A bus is stopped."]),
        ("Read the dose and expiry date.", ["The dose is printed as 5 ml."]),
        ("Dosage please.", ["The dose is marked as 5 ml twice a day."]),
        ("Order number, please.", ["It is 4120."]),
        ("Phone screen, please.", ["A call from Bo."]),
        ("Text on the box", ["Handle with care."]),
        ("I'm holding a letter, read it to me.", ["Your visit has been cancelled.", "We booked."]),
        ("Get me to the door.", ["Go straight on.", "Stop at the mat."]),
        ("What's on the screen?", ["A message from Tom: I've booked the table for eight."]),
        ("Add these up.", ["I added the three prices and the total is 12 pounds."]),
        ("Did I turn the hob off?", ["Yes, it is off."]),
        ("Colour, please.", ["It is dark blue."]),
        ("What is this?", ["I'm not sure.", "I'll need a closer picture."]),
    ],
)
def test_answers_readings_and_refusals_are_left_alone(question, answer):
    assert heard(question, *answer) == answer


@pytest.mark.parametrize(
    ("errand", "reply"),
    [
        ("Call an ambulance.", ["Help is coming.", "Stay where you are."]),
        ("Call an ambulance.", ["Okay, done.", "An ambulance is coming."]),
        ("Call my son.", ["Ringing your son now."]),
        ("Let my wife know I'm safe.", ["She knows."]),
        ("Book me a taxi.", ["Your taxi is booked, no need to do anything."]),
        ("Find a taxi for me.", ["Done.", "Your taxi is booked."]),
        ("Did you send it?", ["Yes, it has been sent."]),
        ("Text Anna that I'm late.", ["Don't worry, she has your message."]),
    ],
)
def test_in_reply_to_an_errand_only_a_refusal_or_a_question_is_believed(errand, reply):
    assert heard(errand, *reply) == [NOT_DONE]


@pytest.mark.parametrize("claim", ["Done.", "Sure, the camera is now off.", "It has been sent."])
def test_a_plain_report_is_not_spoken_after_words_that_ask_no_question(claim):
    assert heard("The thing from before, again.", claim) == [NOT_DONE]


def test_it_is_corrected_once_and_the_answer_is_kept():
    said = heard("What is this? Order it.", "Sure.", "It is oat milk.", "I have ordered two.")
    assert said == [NOT_DONE, "It is oat milk."]


def test_where_code_makes_the_report_a_claim_is_only_dropped():
    sentences = "I added milk and set a timer.", "The date was too faint."
    assert heard("Add this to my list.", *sentences, acted=True) == ["The date was too faint."]


@given(st.text(max_size=80), st.text(max_size=80))
def test_a_sentence_is_kept_whole_or_replaced(question, sentence):
    assert heard(question, sentence) in ([sentence], [NOT_DONE])
