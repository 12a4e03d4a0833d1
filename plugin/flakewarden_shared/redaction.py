"""Cuts credentials from text. Only well-known forms are found, so that harmless messages stay whole."""

import hashlib
import re

CUT = "[secret]"
CUT_FROM_NAME = "[secret-"  # a tag follows

_TOKENS = (
    r"glpat-[\w-]{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])|AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    r"xox[abeprs]-[\w-]{10,}|[sr]k_(?:live|test)_[^\W_]{16,}|sk-(?:proj|ant)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}",
    r"npm_[A-Za-z0-9]{36}|pypi-Ag[\w-]{20,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}|SG\.[\w-]{20,}\.[\w-]+",
    r"(?<!-)eyJ[\w-]{8,1000}\.eyJ[\w.-]+",  # a JSON Web Token
)
_TOKEN_HINTS = (
    *("glpat-", "akia", "asia", "aiza", "ya29", "gocspx", "xox", "k_live_", "k_test_", "sk-"),
    *("npm_", "pypi-", "hf_", "_pat_", "sg.", ".eyj"),
)
_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})"  # a letter or digit that is no part of the next word
_QUOTE = r"""\\{0,3}["']"""
_NAMES = r"passw(?:or)?d|secret|token|(?:api|access|account|private|secret)[_-]?key"
_BARE = r"""[^\s"'\\&;,<>()\[\]{}]"""
_ENCODED = r"[\w.~+/=%-]"

# Each pattern comes with words of which it needs one. Few texts have any, and a word is far quicker to find.
# A pattern has one group, `secret`, which ends the match. Where a search can fail late, it is bounded.
_PATTERNS = (
    # A key that was cut short has no last line.
    (
        ("private key",),
        r"PRIVATE KEY(?: BLOCK)?-----(?P<secret>(?:\\[rn]|\s|\bE ){0,80}"
        r"(?:Proc-Type:[^/+]{1,150}?)?[A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/=\s]|\\[rn])*)",
    ),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_"),
        r"(?P<secret>gh[pousr]_(?:\d{1,20}_)?[A-Za-z0-9]{20}[\w.-]*|github_pat_[A-Za-z0-9]{20}\w*)",
    ),
    (_TOKEN_HINTS, rf"(?:(?<![A-Za-z0-9])|{_ESCAPE})(?P<secret>{'|'.join(_TOKENS)})"),
    (
        ("://",),
        r"""://[^\s/:"'\[]{0,200}:(?!\d{1,5}[/?,])(?!\[secret|\*+@|\$?\{)(?P<secret>[^\s/"]{1,500})(?=@)""",
    ),
    (("://",), r"""://[^\s/:"'\[]{0,200}:(?!\d)(?P<secret>[A-Za-z0-9+/=]{16,200})(?=@)"""),
    (("://",), r"://(?P<secret>[A-Za-z0-9]{32,200})(?=:?@)"),
    (("hooks.",), r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    (
        ("authorization",),
        rf"(?i)authorization(?:{_QUOTE}|[\]:=,\[ ]|b(?=['\"])){{1,12}}(?:bearer|basic|token) +"
        rf"(?!(?:token|auth\w*|header|realm\S*|none|null|undefined)(?!{_ENCODED}))(?P<secret>{_ENCODED}{{4,}})",
    ),
    (
        ("bearer",),
        rf"\b(?i:bearer) +(?=[A-Za-z._~+/-]{{0,200}}\d|{_ENCODED}{{20}})(?P<secret>{_ENCODED}{{8,}})",
    ),
    (
        ("api-key",),
        rf"(?i)\b(?:x-)?api-key(?:{_QUOTE})? ?: ?(?:b?{_QUOTE})?(?P<secret>{_ENCODED}{{16,}})",
    ),
    (("sig=", "ture="), rf"(?i)[?&;](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>{_BARE}{{16,}})"),
    # `password=hunter2`, as in a query, a connection string or the environment.
    (
        ("passw", "pwd=", "secret=", "token=", "key="),
        rf"(?i)(?:{_NAMES}|;pwd)=(?!(?:none|null|nil|true|false|\*+|\d{{1,5}})(?!{_BARE})|[=$])"
        rf"(?P<secret>{_BARE}{{4,}})(?![^\s\"'\\&;,<>)\]}}])",
    ),
    # `"password": "hunter2"`. A token may be a parser's, so it must look like a key.
    (
        ("passw", "secret"),
        rf"(?i)(?:passw(?:or)?d|secret)(?:{_QUOTE})? {{0,20}}[:=] ?b?{_QUOTE}(?!\[secret|\*+['\"])"
        rf"(?P<secret>[^\s\"'\\][^\n\"'\\]{{2,200}})(?={_QUOTE})",
    ),
    (
        ("passw", "secret", "token", "_key", "-key", "apikey", "accesskey", "accountkey", "privatekey"),
        rf"(?i)(?:{_NAMES})(?:{_QUOTE})? {{0,20}}[:=] ?(?:b?{_QUOTE})?"
        rf"(?=[A-Za-z_~+/-]{{0,200}}\d)(?P<secret>{_ENCODED}{{16,}})",
    ),
)
_HINTS = {hint for hints, _ in _PATTERNS for hint in hints}
_TAG_DIGITS = 4  # enough to tell a test's parameters apart, and too few to confirm a guess


def may_hold_secret(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def cut_secrets(text: str) -> str:
    if found := set(filter(text.lower().__contains__, _HINTS)):
        for hints, pattern in _PATTERNS:
            if not found.isdisjoint(hints):
                text = re.sub(pattern, _without_secret, text)
    return text


def cut_from_name(name: str) -> str:
    """Two tests whose names differ only in their secrets stay two tests."""
    cut = cut_secrets(name)
    if cut == name:
        return name
    tag = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:_TAG_DIGITS]
    return cut.replace(CUT, f"{CUT_FROM_NAME}{tag}]")


def cut_from_node_id(node_id: str) -> str:
    """Without its parameters, it still selects the test."""
    return node_id if cut_secrets(node_id) == node_id else cut_secrets(node_id.partition("[")[0])


def _without_secret(found: re.Match[str]) -> str:
    secret = found["secret"]
    return found[0][: -len(secret)] + CUT + secret[len(secret.rstrip()) :]
