import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorykit.text import secrets
from memorykit.text.secrets import find_credentials, mask

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zp2LmX9vRt4KcW8nBy3HdJ6sFg1TaE5uYo"


@pytest.mark.parametrize(
    ("template", "secret", "kind"),
    [
        ("use {} for CI", "ghp_" + RANDOM, "GitHub token"),
        ("密钥{}在这里", "sk-proj-" + RANDOM, "API key"),
        ("id {}", "AKIA" + RANDOM[:16].upper(), "AWS access key"),
        ("{}", f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}", "private key"),
        ("Authorization: Bearer {}", RANDOM, "bearer token"),
        ("postgres://shop:{}@db.example/x", "s3cr3t-pw", "password in a URL"),
        ("The admin password is {}.", "Tr0ub4dor&3", "password"),
        ("数据库密码是{}，不要外传", "abc123456", "password"),
        ("门禁密码是 {}，不要告诉别人", "zorblaxian", "password"),
        ("DB_PASSWORD={}", "swordfish", "password"),
        ('"api_key": "{}"', RANDOM.lower(), "key or token"),
        ("PASSWORD={}", "Swordfish", "password"),
        ('"password": "{}"', "letmein", "password"),
        ("The password is now {}", "P@ssw0rd(1)x", "password"),
        ("The password was changed to {}", "hunter22x", "password"),
        ("密码改成了 {}", "hunter22x", "password"),
        ("wifi 密码 {}", "abc12345", "password"),
        ("mysql -u root -p{} shop", "S3cret99", "password in a command"),
        ("curl -u bob:{} example.org", "hunter22x", "password in a command"),
        ("login --password {}", "hunter22x", "password in a command"),
        ("AccountName=a;AccountKey={};", RANDOM + "==", "storage key"),
        ("aws_secret_access_key = {}", f"{RANDOM[:9]}/K7M/{RANDOM[9:]}", "key or token"),
        ("- **Password**: {}", "P@ssw0rd!", "password"),
        ("账号 admin 密码 {}", "Admin@123", "password"),
        ("user admin, password {} for now", "Abc@12345", "password"),
        ("密码：「{}」", "Abc12345", "password"),
        ("Password: {}", "$up3rS3cret!", "password"),
        ("Password: {}", "#Abc12345", "password"),
        ("The old password was {}", "Hunter22x", "password"),
        ("| Password | {} |", "Abc@12345", "password"),
        ("sshpass -p '{}' ssh box", "Hunter22", "password in a command"),
        ("redis-cli -h db -a {}", "Hunter22x", "password in a command"),
        ("SECRET_KEY_BASE={}", RANDOM.lower(), "key or token"),
        ("api.telegram.org/bot{}/getMe", "123456789:AA" + RANDOM[:33], "bot token"),
        ("key {} works.", f"sk-sp-{RANDOM[:18]}.{RANDOM[18:]}_A-1", "API key"),
        ("It is {}.", f"glpat-{RANDOM}.01.abc", "GitLab token"),
        ("password: {}", 'abc123"def456', "password"),
        ("postgres://u:{}@host/db", "p@ss123word", "password in a URL"),
        ("{}", "sk-ant-api03-" + "q7Zp2LmX9-vRt4KcW8_" * 5, "API key"),
        ("| DB root password (prod) |\n|---|\n| {} |", "Xk29!mzPq", "password"),
        ("wifi pw: {}", "maple4077", "password"),
        ("The door PIN is {}.", "481927", "PIN"),
        ("| App | User | Password |\n|---|---|---|\n| a || {} |", "Tr0ub4dor77x", "password"),
        ("系统 | 登录密码\r\n--- | ---\r\n后台 | `{}`\r\n", "sunflowers", "password"),
        ("| **API key** |\n|:-:|\n| none |\n| {} |", RANDOM, "key or token"),
    ],
)
def test_a_credential_is_named_and_masked(template, secret, kind):
    assert mask(template.format(secret)) == template.format(f"[masked {kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in commit 3f9a1c0d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39",
        "Order 123e4567-e89b-12d3-a456-426614174000 failed",
        "The password is stored in 1Password",
        "Password: required, at least 12 characters",
        "The password is bcrypt-hashed",
        "The token is refreshed hourly; max_token: 128000",
        "Set API_KEY=$OPENAI_API_KEY or api_key=<your-key>",
        "password = os.environ['DB_PASSWORD']",
        "postgres://user:password@localhost/db",
        "密码是必填的，密码为空时报错",
        "密码是 bcrypt 加密的 → knowledge.md#密码是-bcrypt-加密的",
        "Uses sk-learn and the task-runner-with-a-very-long-name",
        "secret: /run/secrets/db_password_2026",
        "The file starts with -----BEGIN PRIVATE KEY-----",
        "Password: min-8-chars, and the password is 16chars long",
        "密码是 bcrypt，加盐",
        "pwd is C:\\Users\\wren",
        "Secret: projects/123/secrets/db-pass-v2",
        "The password is now required",
        "Pass --password instead, or curl -u bob:$PASSWORD",
        "mysql -u root -p --protocol=tcp",
        "token: claude-3-5-sonnet-20241022, or token = Qwen/Qwen2.5-7B-Instruct",
        "| Model | Token |\n|---|---|\n| big | gpt-4o-mini-2024-07-18 |",
        "| App | Password |\n|---|---|\n| a | required |\n\n| b | Summer2026 |",
        "| User | Password changed |\n|---|---|\n| wren | 2026-03-04 |",
        "Tests pass: 120/120",
        "test_pass: 120/120, second_pass=enabled",
        "Start mysql with docker run -p3306:3306",
        "mysqldump shop > a.sql && cp -parents a b",
        "Open http://localhost:3000?mail=a@b.org",
        "The password was rotated, see the password policy-v2 and password #12345",
        "| User | Password | Updated2026 |",
        "password: $DB_PASS_2, password: ${Pass1}, password: $dbPass2 or password: %Pass1%",
        "密码 SHA256 加密，密码 2026-03-04 过期",
    ],
)
def test_what_is_no_credential(text):
    assert find_credentials(text) == []


@pytest.mark.parametrize("kind", secrets._SHAPES)
@given(st.data())
def test_every_match_of_a_shape_holds_one_of_its_signs(kind, data):
    # Without its lookarounds a shape matches more, and examples of it are quick to make.
    shape = re.sub(r"\(\?<?[=!][^()]*\)", "", secrets._SHAPES[kind])
    text = data.draw(st.from_regex(re.compile(shape, re.ASCII), fullmatch=True))
    assert any(sign in text for sign in secrets._SIGNS[kind])
