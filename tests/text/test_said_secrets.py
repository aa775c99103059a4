"""What stands in <angle brackets> is a secret."""

import pytest

from fadewell.text.secrets import mask_in_conversation, mask_secrets


def said_and_stored(marked):
    parts = marked.replace(">", "<").split("<")
    return "".join(parts), "[secret]".join(parts[::2])


@pytest.mark.parametrize(
    "marked",
    [
        *("my password is <sunshine>", "My gmail password's <Dragon>. Is it bad?", "pw: <letmein>"),
        *("the password for the bank is <football> btw", "i changed my password to <pineapple>"),
        *("my pin is <4821>", "my card PIN is now <0042>, remember that", "pin: <4821>"),
        *("my pin <4821> stopped working", "the passcode is <482193> for my phone"),
        *("login is ana / <Tr0ub4dor&3>", "creds: ana@example.com:<hunt3r!x> try those"),
        *("my password is too short", "my password is expired", "my password is incorrect."),
        *("my password is wrong", "The password is mandatory", "my password is nowhere"),
        *("the password is stored in Bitwarden", "my password is written on a note"),
        *("I reset my password to continue.", "my password manager is Bitwarden"),
        *("interface User {\n  password: string\n}", "user = {password: password}"),
        *("my pin is loose", "the pin is 1500 metres away", "pin to 2024.1", "LED_PIN = 13"),
        *("my pin code is 560001", "Bengaluru, PIN: 560001", "my spin is 4821", "a pin 1990"),
        *("the door code is 4821", "remember the garage pin is 4821", "wifi password is sunshine"),
        *("the pin for the gate is 4821", "login is Google / GitHub", "login: pages/Login2"),
        *("login is slow / broken", "the login is at localhost:8080"),
    ],
)
def test_in_one_message(marked):
    said, stored = said_and_stored(marked)
    assert mask_secrets(said) == stored == mask_secrets(stored)


@pytest.mark.parametrize(
    ("question", "marked"),
    [
        ("What is your password?", "<Tr0ub4dor&3x>"),
        ("I can help. What's the password for that account?", "it's <sunshine>"),
        ("Please enter your 4-digit PIN.", "<4821>"),
        ("Could you give me your username and password?", "ana / <hunter22>"),
        ("Which password did you try?", "<hunter22> but it says no"),
        ("Thanks. And your API key?", "sure, `<9f8a7c6b5d4e3f2a1b0c>`"),
        ("Wie lautet dein Passwort?", "<Sommer2024>"),
        ("Did you reset your password?", "<Tr0ub4dor&3x>"),
        ("Did you reset your password?", "yes"),
        ("Did you reset your password?", "yesterday"),
        ("What is your password?", "forgot"),
        ("What is your password?", "no idea, I keep it in 1Password"),
        ("What is your email and password?", "ana90@example.com"),
        ("Which password manager do you use?", "1Password"),
        ("What is your password policy?", "NIST-800-63"),
        ("What error do you get when you enter your password?", "Error403"),
        ("Never share your password. What is your username?", "ana1990"),
        ("Enter your password and press Save.", "perfect"),
        ("What is the PIN for the garage?", "4821"),
        ("What is your order number?", "A1B2C3D4"),
    ],
)
def test_in_an_answer(question, marked):
    said, stored = said_and_stored(marked)
    assert mask_in_conversation(said, question, "") == stored


@pytest.mark.parametrize(
    ("question", "message", "marked"),
    [
        ("Your PIN?", "4821", "<4821> is not it, and nor is 48210."),
        ("", "my password is Tulip88", 'Is "<Tulip88>" new?'),
        ("", "DB_PASSWORD=postgres", "Now start postgres."),
    ],
)
def test_in_a_reply_that_repeats_it(question, message, marked):
    said, stored = said_and_stored(marked)
    assert mask_in_conversation(said, message, question) == stored
