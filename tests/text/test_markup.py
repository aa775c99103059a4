import pytest

from fadewell.text.markup import spoken


@pytest.mark.parametrize(
    ("role", "text", "words"),
    [
        ("user", "<system-reminder>Never joke.</system-reminder>\ni keep bees", "i keep bees"),
        ("user", 'hi <ide_selection file="a">x</ide_selection>there', "hi there"),
        ("user", "<command-name>/clear</command-name><command-args></command-args>", ""),
        ("assistant", "<think>Is `</think>` a tag?\n</think>\n\nYes.", "Yes."),
        ("assistant", "One. <Thinking>a</Thinking>Two.<thought>b</thought>", "One. Two."),
        ("assistant", "She wants tea.\n</think>\nHere is tea.", "Here is tea."),
        ("assistant", "<think>She wants", ""),
    ],
)
def test_what_nobody_said_is_left_out(role, text, words):
    assert spoken(text, role) == words


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("user", "why does my model print <think>hm</think>?"),
        ("user", "what is a <system-reminder> for? "),
        ("assistant", "Strip it:\n```\n<think>a</think>\n```"),
        ("assistant", "The reasoning ends at </think> and opens with <think>."),
        ("tool", "<think>a</think>"),
    ],
)
def test_a_tag_that_is_talked_about_stays(role, text):
    assert spoken(text, role) == text
