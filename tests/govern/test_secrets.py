import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden.govern.secrets import redact, redact_json

# Made up, and put together here so that no scanner takes this file for a leak.
RANDOM = "q7Zp2LmX9vRt4KcW8bNy3HdF6sJg1AeU5oTi"
KEY_BODY = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RANDOM}\n{RANDOM}"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("My password is {}.", "hunter2"),
        ("my password is {}", "swordfish"),
        ("The password for the guest wifi is {} and it works upstairs", "Tr0ub4dor&3"),
        ("I changed my password to {} yesterday", "Blue!Horse9"),
        ('The wifi password is "{}".', "open sesame now"),
        ("log in as admin with password {} please", "s3cr3t99"),
        ("DB_PASSWORD={} ./run", "letmein"),
        ('{{"user": "ana", "dbPassword": "{}"}}', "letmein"),
        ("Server=db;Password={};Port=5432", "abc123"),
        ("My passphrase is {}.", "maple horse battery staple"),
        ("Mein Passwort ist {}", "Sommer2024"),
        ("我的密码是{}。", "abc12345"),
        ("My PIN is {}.", "4821"),
        ("use {} for the bucket", "AKIA" + "Q7ZP2LMX9VRT4KCW"),
        ("here: {}", "ghp_" + RANDOM),
        ("try {}, it is new", "sk-ant-api03-" + RANDOM),
        ("{}", "xoxb-" + "1234-5678-" + RANDOM),
        ("cookie {} expired", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + RANDOM),
        ("curl -H 'Authorization: Bearer {}' localhost", RANDOM),
        ("the api key is {}", RANDOM),
        ("https://example.com/feed?token={}&page=2", RANDOM),
        ("postgres://app:{}@db.example.com:5432/main", "p@ss!word"),
        ("redis://:{}@cache:6379", "letmein"),
        ("Key:\n{}\nThanks", KEY_BODY + "\n-----END RSA PRIVATE KEY-----"),
        ("{}\nand it was cut off", KEY_BODY),
        ("My card is {} 12/29", "4111 1111 1111 1111"),
        ("Amex {}.", "378282246310005"),
    ],
)
def test_a_secret_goes_and_the_words_around_it_stay(template, secret):
    redacted = redact(template.format(secret))
    assert redacted == template.format("[redacted]")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password again",
        "My password is too short, and the old password was wrong.",
        "The password is stored in the vault. The password was changed.",
        "Password reset emails take 15 minutes.",
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "Request 550e8400-e29b-41d4-a716-446655440000 failed with ERR_CONN_RESET_0x80070005.",
        "See /usr/local/lib/python3.11/site-packages/token/secret.py",
        "password = os.environ['DB_PASSWORD']",
        "def login(user: str, password: str) -> None:",
        "postgres://app:${PASSWORD}@db/main and http://localhost:8443/a@b",
        "max_tokens=2000, and the primary key is user_id2",
        "The secret is patience. The token is invalid.",
        "Order 4111 1111 1111 1112 shipped at 1700000000000.",
        "Connect pin 13 to ground and pin numpy to 2.2",
        "task-runner-for-nightly-builds-v2 uses sk-learn",
    ],
)
def test_what_only_looks_like_a_secret_stays(text):
    assert redact(text) == text


def test_metadata_is_redacted_by_name_and_by_shape():
    metadata = {"password": "letmein", "pin": 4821, "tokens": 12, "notes": [{"a": "key ghp_" + RANDOM}], "ok": True}
    assert redact_json(metadata) == {
        "password": "[redacted]",
        "pin": "[redacted]",
        "tokens": 12,
        "notes": [{"a": "key [redacted]"}],
        "ok": True,
    }


PIECES = [
    "password",
    "token",
    "pin",
    " is ",
    "=",
    ": ",
    " ",
    '"',
    ".",
    "://",
    "@",
    "a",
    "4821",
    RANDOM,
    "Bearer ",
    "sk-",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)
