"""What `mssc.stability` found, in plain sentences."""

from typing import Any

from .._wording import count, listed, percent
from .page import Page
from .summary import CONDITIONS, at_most

Stability = Any  # `mssc.Stability` words itself through this module, which therefore cannot import it

_ENDINGS = {
    "too_large": "The data is too large for a proof.",
    "time_limit": "The time limit ended the search.",
    "work_limit": "The search ended at its default budget; a time limit lets it go on.",
    "memory_limit": "The proof needs more memory.",
    "interrupted": "The search was interrupted.",
}


def verdict(found: Stability) -> str:
    within = f"at most {100 * found.tolerance:.6g}% more" if found.tolerance else "no more"
    peers = f"costs {within} than this one"
    if found.conditions:
        peers += f", with the same {listed([CONDITIONS[name] for name in found.conditions])},"
    rival = _amount(found, found.moved, percent(found.moved))
    if found.radius == 0:
        text = f"It is proven that no other clustering {peers.rstrip(',')}."
    elif found.radius is not None:
        text = f"It is proven that every clustering that {peers} moves at most {radius_words(found)}. "
        if found.moved == found.radius:
            text += "One was found that does move so much."
        elif found.moved:
            text += f"One was found that moves {rival}, so the most that can move lies between the two."
        else:
            text += "None was found that moves any, so the most that can move lies between none and that."
    elif found.moved:
        text = f"A clustering that {peers} moves {rival}. No radius is proven, so another may move more."
    else:
        text = (
            f"No other clustering was found that {peers.rstrip(',')}. That is not proven, so one may exist."
        )
    cheaper = found.rival_objective < found.objective * (1 - 1e-9)
    saving = (
        f"The one found even costs {percent(1 - found.rival_objective / found.objective)} less."
        if cheaper
        else ""
    )
    return " ".join(filter(None, [text, saving, _ENDINGS.get(found.status)]))


def radius_words(found: Stability) -> str:
    return _amount(found, found.radius, at_most(found.radius))


def _amount(found: Stability, share: float, shown: str) -> str:
    if found.weighted:
        return f"{shown} of the weight"
    return f"{round(share * len(found.rival)):,} of the {count(len(found.rival), 'row')} ({shown})"


def trust_facts(found: Stability) -> dict[str, str]:
    rival = (
        f"moves {_amount(found, found.moved, percent(found.moved))}, and costs {found.rival_objective:.10g}"
    )
    return {
        "Cost": f"{found.objective:.10g}",
        "Tolerance": f"{100 * found.tolerance:.6g}%",
        "Radius": "none proven" if found.radius is None else radius_words(found),
        "Rival": rival if found.moved else "none found",
    }


def display_stability(found: Stability) -> str:
    page = Page()
    page.finding(verdict(found))
    page.facts(trust_facts(found))
    return page.fragment()
