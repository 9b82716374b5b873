import pytest

from memorykit.text.own_words import as_query


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<task-notification>deploy done</task-notification>", ""),
        ("[SYSTEM NOTIFICATION - NOT USER INPUT] never restart it", ""),
        ("<cross-session-message from='b'>port is up</cross-session-message> Reply.", ""),
        ("<hook_context>notes</hook_context>\n[cron:7] check the mail", ""),
        ("Fix the build <private>for my sister</private>", "Fix the build"),
        ("Fix it <private>a <private>b</private> for my sister</private>", "Fix it"),
        ('Fix it <private reason="family">for my sister</private>', "Fix it"),
        ("Fix it <PRIVATE>for my sister", "Fix it"),
        ("/compact", ""),
        ("/review the webhook relay", "/review the webhook relay"),
        ("<hook_context>old notes</hook_context>\n\nfix the relay", "fix the relay"),
        ("<div> is not centred", "<div> is not centred"),
    ],
)
def test_only_the_persons_own_words_are_searched(prompt, words):
    assert as_query(prompt) == words
