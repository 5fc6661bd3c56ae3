"""A result, a fitted estimator or plain labels, and whether a problem is the one that they solve."""

import math
from dataclasses import dataclass, field
from typing import Any

from .._result import Result
from .._wording import count, listed
from .clustering import LIMITS
from .clusters import LEFT_OUT, sort_clusters
from .problem import Instance

_SAME_COST = 1e-6  # relative; a fit's data may have been rounded to single precision since
_ARGUMENTS = {"links": "must_link and cannot_link", "sizes": "size limits", "fairness": "groups and fairness"}
_PLAIN = "or pass its labels to ask about another problem"


def limits_in_use(limits: dict[str, Any]) -> dict[str, Any]:
    """Those that differ from their defaults."""
    return {
        name: value
        for name, value in limits.items()
        if name in LIMITS and (value if name in ("balanced", "outliers") else value is not None)
    }


@dataclass(frozen=True)
class Solved:
    """The given clustering, and what is known of the problem that it was solved for."""

    labels: Any
    limits: dict[str, Any] = field(default_factory=dict)
    conditions: tuple[str, ...] = ()
    terms_hash: str | None = None
    cost: float | None = None

    @classmethod
    def of(cls, result: Any) -> "Solved":
        if isinstance(result, Result):
            return cls(result.labels, {}, result.conditions, result.certificate.terms_hash, result.objective)
        if not hasattr(result, "fit"):
            return cls(result)
        if not hasattr(result, "labels_"):
            raise ValueError(
                f"this {type(result).__name__} has no labels_: fit it first, or for a pipeline pass its last "
                "step, with X as that step saw it"
            )
        if not hasattr(result, "lower_bound_"):
            return cls(result.labels_)
        conditions, terms_hash = getattr(result, "_terms", ((), None))
        return cls(
            result.labels_, limits_in_use(result.get_params()), conditions, terms_hash, result.inertia_
        )

    def check_stated(self, n: int, asked: dict[str, Any], linked: bool) -> None:
        stated = {*asked, *["links"] * linked}
        stated |= {"sizes"} if stated & {"size_min", "size_max", "balanced"} else set()
        stated -= set() if "groups" in stated else {"fairness"}
        if missing := [name for name in self.conditions if name not in stated]:
            arguments = listed([_ARGUMENTS.get(name, name) for name in missing])
            raise ValueError(f"the result was solved with {arguments}: give the same here, {_PLAIN}")
        if "outliers" not in asked and (marked := int((sort_clusters(self.labels, n)[0] == LEFT_OUT).sum())):
            raise ValueError(
                f"labels mark {count(marked, 'row')} with -1: set `outliers` to {marked} if they were left "
                "out, or give them another label if they are a cluster"
            )

    def check_terms(self, given: Instance) -> None:
        if self.terms_hash not in (None, given.hash(with_data=False)):
            raise ValueError(
                "the result was solved with other sample_weight, links or limits: "
                f"give the same here, {_PLAIN}"
            )

    def check_cost(self, cost: float) -> None:
        if self.cost is not None and not math.isclose(cost, self.cost, rel_tol=_SAME_COST):
            raise ValueError(
                f"the result's labels cost {cost:.7g} here, and not {self.cost:.7g}: give the X and "
                f"sample_weight that it was solved with, scaled in the same way, {_PLAIN}"
            )
