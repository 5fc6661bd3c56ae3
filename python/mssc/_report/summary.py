"""A result in plain sentences, and its display in a notebook."""

from decimal import ROUND_CEILING, Context
from typing import Any

from .._wording import count, listed, percent
from .page import Cell, Page, list_names

Result = Any  # `mssc.Result` displays itself through this module, which therefore cannot import it

_MOST_CLUSTERS = 30
_MOST_FEATURES = 12
_USELESS_GAP = 0.5
_FINEST = 0.999e-4  # percent; a smaller gap reads 0.0001%, which is still true
_ENDINGS = {
    "time_limit": "The time limit ended the search; more time would narrow that margin.",
    "work_limit": "The search ended at its default budget; more time would narrow that margin.",
    "node_limit": "The node limit ended the search; more nodes would narrow that margin.",
    "memory_limit": "The search ran out of memory; more memory would narrow that margin.",
    "interrupted": "The search was interrupted; more time would narrow that margin.",
    "stalled": "More time would not narrow that margin.",
}
CONDITIONS = {
    "links": "links between rows",
    "sizes": "size limits",
    "demand": "demands",
    "fairness": "fairness to the groups",
    "outliers": "number of rows left out",
}


def at_most(gap: float) -> str:
    """Two digits, rounded up so that the claim stays true."""
    return f"{Context(2, ROUND_CEILING).create_decimal(max(100 * gap, _FINEST)).normalize():f}%"


def sizes_sentence(result: Result) -> str:
    n, sizes = len(result.labels), result.sizes.tolist()
    span = f"{min(sizes):,} to " * (min(sizes) < max(sizes)) + count(max(sizes), "row")
    clusters = f"{count(len(sizes), 'cluster')} of {span}"
    if sum(sizes) < n:
        return f"Of {n:,} rows, {sum(sizes):,} form {clusters}, with {n - sum(sizes):,} left out."
    return f"The {count(n, 'row')} form{'s' * (n == 1)} {clusters}."


def proof_sentence(result: Result) -> str:
    rivals = f"no other way to form {count(len(result.centers), 'cluster')}"
    if result.conditions:
        rivals += f", with the same {listed([CONDITIONS[name] for name in result.conditions])},"
    if result.gap == 0:
        return f"It is proven that {rivals} fits the data better."
    claim = f"It is proven that {rivals} fits the data more than {at_most(result.gap)} better."
    if result.status == "optimal":
        return claim
    if result.gap > _USELESS_GAP:
        claim = f"Little is proven yet: the best could fit the data up to {at_most(result.gap)} better."
    return f"This is the best clustering found, and a better one may exist. {claim} {_ENDINGS[result.status]}"


def proof_facts(result: Result) -> dict[str, str]:
    figures = {"Cost": f"{result.objective:.10g}", "Lower bound": f"{result.lower_bound:.10g}"}
    return figures | {"Gap": percent(result.gap), "Status": result.status}


def display_result(result: Result) -> str:
    page = Page()
    page.finding(f"{sizes_sentence(result)} {proof_sentence(result)}")
    _add_details(page, result, {})
    return page.fragment()


def display_assessment(objective: float, gap: float, saving: float, best: Result) -> str:
    page = Page()
    found = f"The best clustering found costs {percent(saving)} less than the given one."
    found = found if saving > 0 else "No clustering was found that costs less than the given one."
    page.finding(
        f"{found} It is proven that none saves {f'more than {at_most(gap)}' if gap else 'anything'}."
    )
    _add_details(page, best, {"Given cost": f"{objective:.10g}"})
    return page.fragment()


def _add_details(page: Page, result: Result, facts: dict[str, str]) -> None:
    facts |= proof_facts(result)
    facts["Search"] = f"{count(result.nodes, 'node')} in {result.runtime:.3f} s ({result.method})"
    if result.breaks is not None and len(result.breaks):
        facts["Breaks"] = list_names([f"{value:.7g}" for value in result.breaks])
    page.facts(facts)
    page.text("The clusters and their centers:")
    centers, sizes = result.centers[:_MOST_CLUSTERS, :_MOST_FEATURES], result.sizes
    names = result.feature_names or [f"feature {j}" for j in range(centers.shape[1])]
    header = ["cluster", "rows", *names[:_MOST_FEATURES]]
    rows = ([str(j), f"{sizes[j]:,}", *(f"{x:.6g}" for x in center)] for j, center in enumerate(centers))
    page.cells(
        [Cell(text, "number") for text in header], ([Cell(text, "number") for text in row] for row in rows)
    )
    if centers.shape != result.centers.shape:
        page.text("This is a part of the {:,} by {:,} centers.".format(*result.centers.shape))
