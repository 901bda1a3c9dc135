"""Checks of students' answers. A lesson calls `exercises.check("name", answer)`.

Each lesson has a module here, whose `EXERCISES` maps names to a `Formula` or a `Number`.
"""

import pkgutil
from importlib import import_module
from typing import Any

from gdalib.exercises.marking import Formula, Number, Verdict

__all__ = ["Formula", "Number", "Verdict", "catalogue", "check"]


def catalogue() -> dict[str, Formula | Number]:
    """Return every exercise by name."""
    lessons = [module.name for module in pkgutil.iter_modules(__path__) if module.name.startswith("lesson")]
    return {
        name: e for lesson in lessons for name, e in import_module(f"{__name__}.{lesson}").EXERCISES.items()
    }


def check(name: str, answer: Any) -> None:
    """Say whether an answer is right and, if it is a mistake that we recognise, which."""
    known = catalogue()
    if name not in known:
        raise ValueError(f"There is no exercise {name!r}. The exercises are: {', '.join(known)}.")
    print(known[name].mark(answer))
