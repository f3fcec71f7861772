"""Expected failures of users' input, as values that name the field."""

from msgspec import Struct


class Problem(Struct, frozen=True):
    """What is wrong with one field. `path` reads like `spec.driver.memory`."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class Invalid(Struct, frozen=True):
    """Everything that is wrong with one object."""

    problems: tuple[Problem, ...]

    def __str__(self) -> str:
        return "; ".join(map(str, self.problems))


def invalid(path: str, message: str) -> Invalid:
    """A failure with one problem."""
    return Invalid((Problem(path, message),))
