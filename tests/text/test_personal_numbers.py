"""The numbers here are test values, and belong to nobody."""

import pytest

from fadewell.text.secrets import mask_secrets


@pytest.mark.parametrize(
    "marked",
    [
        "my card is <4111 1111 1111 1111>, exp <09/27>, cvv <123> ok",
        "<4242424242424242> <12/28> <737> pay it",
        "amex <3782 822463 10005> code <1234> and it cost 450",
        "card <5555-5555-5555-4444> and the code on the back is <321>",
        "visa <4111 1111 1111 1112>, typo and all",
        "my cvv is <481>",
        "send to <DE89 3704 0044 0532 0130 00> and then tell me",
        "iban <gb82 west 1234 5698 7654 32>",
        "<NL91ABNA0417164300>.",
        "my ssn is <078-05-1120>",
        "social is <219 09 9999>",
        "its <536-22-8726>",
        "NI number <QQ 12 34 56 C>",
        "here: <AB123456C> thanks",
        "soy <12345678Z>",
        "passport number is <X1234567>, expires 2031",
        "Meine Steuer-ID ist <86 095 742 719>",
        "身份证号是<11010519491231002X>",
        "my new password is now <Tr0ub4dor&3>",
        "mein neues Passwort ist jetzt <Sommer2024!>",
        "mi contraseña es <Verano2024>",
        "my password is <C3PO-approved>",
    ],
)
def test_it_is_masked_and_the_rest_stays(marked):
    parts = marked.replace(">", "<").split("<")
    expected = "[secret]".join(parts[::2])
    assert mask_secrets("".join(parts)) == expected == mask_secrets(expected)


@pytest.mark.parametrize(
    "text",
    [
        "order 4111111111111111 hasnt come",
        "order number 112-3948576-2938475",
        "call 020 7946 0958, +1 415-555-0132 or +49 30 901820",
        "tracking 1Z999AA10123456784, parcel 9400 1000 0000 0000 0000 00",
        "my passport expires 12/03/2031 and costs 88",
        "passport renewal in 2025 2026",
        "card declined, ref 1234567890123456",
        "timestamp 1700000000000, pi is 3.4111111111111111",
        "the password is hashed with Argon2",
    ],
)
def test_other_numbers_stay(text):
    assert mask_secrets(text) == text
