"""The permissions that the operator needs."""

from msgspec import Struct

from stoker.core.kube.kinds import CONFIG_MAP, POD, SERVICE, Kind


class Right(Struct, frozen=True):
    """A permission. `subresource` is empty for the object itself."""

    verb: str
    kind: Kind
    subresource: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.kind.plural}/{self.subresource}".removesuffix("/")


def rights_for(kind: Kind, observes: tuple[Kind, ...]) -> list[Right]:
    """The permissions without which no object of this kind could be served."""
    rights = [Right(verb, each) for each in (kind, *observes) for verb in ("get", "list", "watch")]
    rights.append(Right("update", kind, "status"))
    made = (POD, SERVICE, CONFIG_MAP) if POD in observes else observes
    return rights + [Right(verb, each) for each in made for verb in ("create", "delete")]
