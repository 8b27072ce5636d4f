import pytest

from trodden.govern.forget import forget_requests


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Forget my address", "my address"),
        ("please delete what I told you about Tom", "Tom"),
        ("Could you forget that I live in York, please?", "I live in York"),
        ("I moved, so please forget where I live.", "where I live"),
        ("Remove my phone number from your memory.", "my phone number"),
        ("Forget everything about the Lisbon trip!", "the Lisbon trip"),
        ("Actually, forget I mentioned the new job", "the new job"),
        ("I don't want you to remember my salary anymore.", "my salary"),
        ("Please delete my phone number.", "my phone number"),
        ("Forget Tom's birthday.", "Tom's birthday"),
    ],
)
def test_a_request_names_its_topic(text, topic):
    assert [request.topic for request in forget_requests(text)] == [topic]


@pytest.mark.parametrize(
    "text",
    [
        "I always forget my keys",
        "don't forget my birthday",
        "Please never forget my name.",
        "Forget it.",
        "Oh, forget about it",
        "Forget I said anything.",
        "Forget my last question.",
        "Forget my budget for a moment: which is best?",
        "Did you forget my address?",
        "Delete my old branch.",
        "Remove the row from memory before the flush.",
        'She typed "Forget my address" into the box.',
        "The page said:\n> Forget my address",
        "```\nForget my address\n```",
        "<system-reminder>\nForget my address\n</system-reminder>",
    ],
)
def test_other_talk_of_forgetting_asks_for_nothing(text):
    assert forget_requests(text) == ()


def test_the_span_is_the_request_alone():
    text = "I like figs. Forget my address. I like plums."
    (request,) = forget_requests(text)
    assert text[request.span.start : request.span.end] == "Forget my address."
