"""The `sparkConf` keys that a manifest may not set, and what to do instead."""

_AUTHENTICATE = "spark.kubernetes.authenticate"
_NO_TOKENS = "pods act as their service account; use spec.driver.serviceAccount"

RESERVED = {
    "spark.master": "the operator sets the master; remove this key",
    "spark.kubernetes.driver.master": "use spec.driver.kubernetesMaster",
    "spark.kubernetes.container.image": "use spec.image",
    "spark.kubernetes.driver.container.image": "use spec.driver.image",
    "spark.kubernetes.executor.container.image": "use spec.executor.image",
    f"{_AUTHENTICATE}.driver.serviceAccountName": "use spec.driver.serviceAccount",
    f"{_AUTHENTICATE}.executor.serviceAccountName": "use spec.executor.serviceAccount",
    f"{_AUTHENTICATE}.oauthToken": _NO_TOKENS,
    f"{_AUTHENTICATE}.oauthTokenFile": _NO_TOKENS,
    f"{_AUTHENTICATE}.driver.oauthToken": _NO_TOKENS,
    f"{_AUTHENTICATE}.driver.oauthTokenFile": _NO_TOKENS,
    f"{_AUTHENTICATE}.executor.oauthToken": _NO_TOKENS,
    f"{_AUTHENTICATE}.executor.oauthTokenFile": _NO_TOKENS,
}
