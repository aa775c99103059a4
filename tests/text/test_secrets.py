import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.text.secrets import mask_secrets

# Every key is put together here, so that no scanner finds one in this file.
NOISE = "a1B2c3D4" * 5
BEGIN, END = (f"-----{edge} RSA " + "PRIVATE KEY-----" for edge in ("BEGIN", "END"))
PREFIXES = ["sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "hf_"]
KEYS = [
    *(prefix + NOISE for prefix in [*PREFIXES, "AIza", "xoxb-1", "npm_", "gsk_"]),
    "AKIA" + "B7" * 8,
    ".".join(["eyJ" + NOISE, "eyJ" + NOISE, NOISE]),
    f"{BEGIN}\n{NOISE}\n{NOISE}\nAb==\n{END}",
    f"{BEGIN}\\n{NOISE}\\n{END}",
    f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n{NOISE}\n{END}",
    f"{BEGIN}\n{NOISE}\n{NOISE}\nAb3",
]
LABELLED = [
    ("Authorization: Bearer {}", NOISE),
    ("Authorization: Basic {}", NOISE + "=="),
    ("export SERVICE_API_KEY={}", NOISE),
    ('{{"apiKey": "{}", "n": 1}}', NOISE),
    ("aws_secret_access_key = {}", NOISE + "/x+"),
    ("https://example.com/?access_token={}&page=2", NOISE),
    ("password: {}", "hunter" + "22"),
    ("password='{}'", "sword" + "fish"),
    ("My password is {}. Keep it safe.", "Tr0ub" + "&dor"),
    ("postgresql://ana:{}@db.example.com:5432/app", "p@ss" + "word"),
    ("My API key for the weather service is {}.", NOISE),
    ("redis://:{}@localhost", "plain"),
    ("DB_PASS={}", "sword" + "fish"),
    ("mysql --password={} -h db", "sword" + "fish"),
    ("mysql -u root -p{} app", "sword" + "fish"),
    ("curl -u ana:{} https://example.com", "sword" + "fish"),
    ("login --password {} --verbose", "hunter" + "22"),
    ("password = {}", "hunter" + "22"),
    ('password = "{}"', "two (odd) words"),
    ("**Password:** {}", "hunter" + "22"),
    ("Password:\n{}\nThanks", "hunter" + "22"),
    ("i changed my wifi password to {} lol", "Tulip" + "88"),
    ("my password is {}", "Super" + "Secret"),
    ("wifi password is {}", "Tulip88" + "-garden"),
    ("my password is {}", "R2D2" + "-blessed"),
    ("the wifi password was {} btw", "Tulip88" + "-painted"),
    ("my password is {}", "99-red" + "-balloons"),
    ("my api key is {}", "k9X2mQ7p" + "-prod"),
    ('the secret is "{}"', "Tulip88" + "-garden"),
    ("the token is {}", NOISE + "-abc"),
    ("Passwort: {}", "Tulpe" + "88"),
    ("contraseña: {}", "Tulipan" + "88"),
    ("pw: {}", "hunter" + "22"),
    ("<password>{}</password>", "hunter" + "22"),
    ("https://hooks.slack.com/services/T01/B02/{}", NOISE),
]
UNPREFIXED = [NOISE, "9f86d081" + "884c7d65" * 3, "7c9e6679-7425-" + "40de-944b-e07fc1f90ae7"]
PASTED = [
    *("{} is my api key", "use `{}` as the token pls", "Authorization: {}"),
    *("export WEATHER_KEY={}", "SECRET_KEY_BASE={}", '$env:MAPS_KEY = "{}"', "ENV API_KEY {}"),
    *('os.environ["SEARCH_KEY"] = "{}"', "ACME_CREDENTIALS='{}'", "set ACME_AUTH={}"),
    *("**API key:** {}", "**API key**: `{}`", "| API key | {} |", "- *Token*: **{}**"),
    *("API key:\n{}", "here's my api key\n\n```\n{}\n```", "## Token\n\n{}", "api_key:\n  {}"),
    *("run --api-key {} --fast", "run --token={}", "run --key '{}'", "-H 'X-Api-Key: {}'"),
    *("https://example.com/v1?key={}&q=oslo", "https://example.com/?q=1&appid={}", "/f?sig={}"),
    *(
        "my key is {} can u check",
        "the token they sent me yesterday: {}",
        "api key {}",
        "APIキー key：{}",
    ),
]
HARMLESS = [
    *("The token is ERC20-compatible", "the secret is Omega-3-rich food", "val token: OAuth2Token"),
    *("The API key is SHA256-hashed.", "The password is 8-digit"),
    *("AuthenticationProvider2 is the token source", "9fceb02d0ae598e95dc970b7 is the key commit"),
    *("password = readPassword()", "token = fetchOAuth2Token(user)", "password = userPassword"),
    *("login(password=hashedPassword, user=u)", "{ password: newPassword }", "password: SecretStr"),
    *("password = form.password1.data", "password = passwords2[0]", "if password == other1234:"),
    *('input("Password: "), print("done")', '"password": "Enter your password"', "PWD=/home/ana"),
    *(
        'password: "${DB_PASSWORD}"',
        "if not password:\n    retries2=retries+1",
        "password = password2",
    ),
    *(
        'key = "user_profile_cache_v2"',
        "key: uploads/2024/a1b2c3d4e5f6a7b8.png",
        "monkey: " + NOISE,
    ),
    *("The token bug is fixed in commit: 9fceb02d0ae598e95dc970b7", "public key: " + NOISE),
    *("Use the --password option.", "The key is internationalization.", "boarding pass: LH4417"),
    *(
        "const apiKey = process.env.S3_API_KEY;",
        "secret_key = settings.AWS_S3_SECRET",
        "pwd\n/srv/app2",
    ),
    *("Reset your password: https://example.com/r2", "The password is case-sensitive."),
    "Printer ZX-4417 jams, as in commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "Order 123e4567-e89b-12d3-a456-426614174000 has shipped.",
    "The password is required. The secret: patience. She is the bearer of bad news.",
    *("I gave the password to ana@example.com", "My password is 12-characters long."),
    "The secret for good bread is patience.",
    "max_tokens=4096, token: 12, api_key=os.environ['KEY'], password=$DB_PASSWORD",
    "api_key=YOUR_API_KEY, token = response.accessToken, password: <yours>",
    "Use sk-learn-for-classification and hf_hub_download on task-1234567890123456789012.",
    "https://example.com:8080/ana@example.com and ssh://git@example.com:22/repo",
    f"-----BEGIN PUBLIC KEY-----\n{NOISE}\n-----END PUBLIC KEY-----",
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize("frame", ["Use {}, please.", "密钥是{}。", "{}"])
def test_a_key_is_masked_wherever_it_stands(key, frame):
    assert mask_secrets(frame.format(key)) == frame.format("[secret]")


@pytest.mark.parametrize(("frame", "value"), LABELLED)
def test_a_labelled_value_is_masked_and_its_label_kept(frame, value):
    assert mask_secrets(frame.format(value)) == frame.format("[secret]")


@pytest.mark.parametrize("frame", PASTED)
def test_a_key_with_no_known_prefix_is_masked_as_it_is_pasted(frame):
    for key in UNPREFIXED:
        assert mask_secrets(frame.format(key)) == frame.format("[secret]")


def test_the_prose_after_a_truncated_private_key_is_kept():
    assert mask_secrets(f"{BEGIN}\n{NOISE}\nWhy is it refused?") == "[secret]\nWhy is it refused?"


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text


PIECES = [
    *KEYS,
    NOISE,
    BEGIN,
    END,
    "password",
    "token",
    " is ",
    "Bearer ",
    *("my pin", "4821", "sunshine"),
    "a://b:",
    *"=: \n'@.-x1",
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_masking_is_idempotent(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked
