"""The files that are shipped only if the user names them. Many people can read a ConfigMap."""

import re

_SETTINGS = r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties)"
_CREDENTIALS_NAME = re.compile(
    r".*\.(?:key|p8|p12|pfx|ppk|jks|jceks|keystore|keytab|kdbx|tfstate|tfvars|env|kubeconfig)"
    r"|.*\.env\.(?!py$)\w+|id_(?:rsa|dsa|ecdsa|ed25519)|kubeconfig|_?netrc|pgpass|htpasswd"
    r"|(?:.*[-_.])?(?:credentials?|creds|secrets?|passwords?|token|api[-_]?keys?"
    rf"|service[-_]?account(?:[-_]?key)?)(?:{_SETTINGS}|\.txt|\.csv)?",
    re.IGNORECASE,
)
_CREDENTIAL = re.compile(
    rb"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){1,20}[A-Za-z0-9+/]{4}"
    rb"|\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b|aws_secret_access_key ?= ?[\w/+]{40}"
    rb"|\bgh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}|glpat-[\w-]{20}|xox[bp]-[0-9]{8}"
    rb"|\bdapi[0-9a-f]{32}|AccountKey=[A-Za-z0-9+/]{80}|client-key-data: \w{40}"
)
# The value is no variable, placeholder, path or name of a type.
_SETTING_WITH_ONE = re.compile(
    rb"""(?i:password|passwd|secret(?:[-_.]?(?:access[-_.]?)?key)?|api[-_.]?key|token)["']?[ \t]*"""
    rb"""[:=][ \t]*["']?(?![$<{%/\[!]|(?i:string|null|none|true|false)\b|[A-Z]+_[A-Z_]+\b)"""
    rb"""[^\s"',]{6}"""
)
_IS_SETTINGS = re.compile(rf".*{_SETTINGS}", re.IGNORECASE | re.DOTALL)
_ENVIRONMENTS = frozenset(("pyvenv.cfg", "conda-meta"))
LOOKS_LIKE_CREDENTIALS = "it looks like credentials"


def is_bytecode(name: str) -> bool:
    """Python makes these again, so nobody needs to hear that they are left out."""
    return name == "__pycache__" or name.endswith((".pyc", ".pyo"))


def objection_to_name(name: str, is_file: bool) -> str:
    if name.startswith("."):
        return "it is hidden"
    if not name.isprintable():
        return "its name cannot be printed"
    return LOOKS_LIKE_CREDENTIALS if is_file and _CREDENTIALS_NAME.fullmatch(name) else ""


def objection_to_folder(name: str, names: list[str]) -> str:
    """`names` are those in the folder. A package of code may well be called `credentials`."""
    if not _ENVIRONMENTS.isdisjoint(names):
        return "it is a virtual environment"
    has_code = any(each.endswith(".py") for each in names)
    return LOOKS_LIKE_CREDENTIALS if _CREDENTIALS_NAME.fullmatch(name) and not has_code else ""


def objection_to_content(name: str, content: bytes) -> str:
    in_settings = _IS_SETTINGS.fullmatch(name) and _SETTING_WITH_ONE.search(content)
    return LOOKS_LIKE_CREDENTIALS if in_settings or _CREDENTIAL.search(content) else ""
