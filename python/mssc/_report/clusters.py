"""`mssc.report`: the page of a solve or a sweep."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import plot
from .._choice import SILHOUETTE_ROWS, Choice, explained_variance
from .._input.arrays import check_weights
from .._profile import summarise
from .._result import Result
from .._solve import solve
from .._stability import Stability, asked_tolerance, stability_as_solved
from .._wording import count, listed, share
from .choice import add_choice_figure, add_choice_table, suggestion
from .page import Page, describe_scaling, list_names, provenance
from .summary import proof_facts, proof_sentence, sizes_sentence
from .traits import Comparison
from .trust import add_trust

_LIMITS = ("size_min", "size_max", "balanced", "fairness", "outliers")


def report(
    X: Any,
    found: Result | Choice,
    *,
    table: Any = None,
    name: str | None = None,
    feature_names: Sequence[str] | None = None,
    scale: str | None = None,
    notes: Sequence[str] = (),
    stability: bool | float | Stability = False,
    **options: Any,
) -> str:
    """One self-contained HTML page about a solve or a sweep. Save it as UTF-8. It needs matplotlib.

    Args:
        X: The matrix that was clustered.
        found: What `mssc.solve` or `mssc.sweep` returned. A sweep's page describes its suggested k.
        table: The same rows as X in their own units, to describe the clusters by. It may have other columns,
            text too, but should have no column of ids. None: X.
        name: What to call the data, such as the name of its file.
        feature_names: Of the columns of X. None: its own names, or "feature 0" and so on.
        scale: How X was scaled: "standard", "minmax", or any other description. None: it was not.
        notes: What else a reader should know, such as the rows and columns that were dropped.
        stability: For a section on how far the clusters can be trusted: True, a tolerance, or what
            `mssc.stability` returned.
        options: Those that `solve` or `sweep` was given. The page uses the weights, and states the limits.
    """
    if unknown := sorted(set(options) - set(inspect.signature(solve).parameters)):
        raise TypeError(f"report takes the options of solve, and {unknown[0]!r} is not one")
    result = _described(found)
    n, d = len(result.labels), result.centers.shape[1]
    for argument, rows in (("X", X), ("table", table)):
        if rows is not None and np.shape(rows)[:1] != (n,):
            raise ValueError(
                f"{argument} must have the {n} rows that were clustered, got shape {np.shape(rows)}"
            )
    names = plot.name_features(X, feature_names, d)
    weights = check_weights(options.get("sample_weight"), n)
    summary = summarise(X if table is None else table, result, weights, names if table is None else None)
    comparison = Comparison(summary)
    trust = _trust(X, result, stability, options)

    page, k = Page(), len(result.centers)
    if isinstance(found, Choice):
        page.finding(suggestion(found))
        page.text(f"{sizes_sentence(result)} {_differences(comparison)}")
    else:
        explained = f"They explain {share(explained_variance(result, weights))} of the variance."
        page.finding(f"{sizes_sentence(result)} {_differences(comparison)} {explained}")
    page.text(proof_sentence(result))
    if isinstance(found, Choice):
        _add_choice(page, found)
    page.heading("What sets each cluster apart" + f", for k = {k}" * isinstance(found, Choice))
    if options.get("sample_weight") is not None:
        page.text("Shares and means count each row by its weight.")
    if result.breaks is not None and k > 1 and scale is None:
        breaks = list_names([f"{value:.7g}" for value in result.breaks])
        page.text(f"The clusters are ranges of {names[0]}, parted at {breaks}.")
    comparison.add_cards(page, plot.hex_colours(k))
    _add_picture(page, X, result, names, scale)
    page.heading("The clusters side by side")
    comparison.add_table(page)
    _add_proof(page, result)
    if trust:
        add_trust(page, X, result, trust, names)
    page.heading("How this was made")
    facts = {"Data": count(n, "row") + (f" of {name}" if name else ""), "Features": list_names(names)}
    page.facts(facts | {"Scaling": describe_scaling(scale)} | _settings(options) | provenance(result.seed))
    for note in notes:
        page.text(f"Note: {note}")
    title = "How many clusters?" if isinstance(found, Choice) else count(k, "cluster")
    return page.document(f"{name}: {title.lower()}" if name else title)


def _described(found: Result | Choice) -> Result:
    if isinstance(found, Result):
        return found
    if not isinstance(found, Choice):
        raise TypeError(f"found must be what mssc.solve or mssc.sweep returned, got a {type(found).__name__}")
    if not found:
        raise ValueError("the sweep has no result to report")
    return found[found.suggested or min(found)]


def _trust(X: Any, result: Result, request: Any, options: Mapping[str, Any]) -> Stability | None:
    if not isinstance(request, Stability):
        tolerance = asked_tolerance(request)
        return None if tolerance is None else stability_as_solved(X, result, tolerance, options)
    if not np.array_equal(request.labels, result.labels):
        raise ValueError("stability is about other labels than those that the report describes")
    return request


def _differences(comparison: Comparison) -> str:
    names = comparison.main_differences()
    return f"The clusters differ most in {listed(names)}." if names else ""


def _add_choice(page: Page, results: Choice) -> None:
    page.heading("Choosing the number of clusters")
    add_choice_figure(page, results)
    add_choice_table(page, results)
    sampled = len(results[min(results)].labels) > SILHOUETTE_ROWS
    page.text(
        "Explained variance is the share of the differences between rows that the clusters account for. "
        "The silhouette is near 1 if rows lie much closer to their own cluster than to the next, and near 0 "
        f"if they lie between them{'; here it is estimated from a sample' * sampled}. "
        "The gap is the most by which any other clustering for that k could lower the cost."
    )


def _add_picture(page: Page, X: Any, result: Result, names: list[str], scale: str | None) -> None:
    page.heading("A picture")
    flattened = f" The {len(names):,} features are flattened to two axes, so clusters can seem to overlap."
    page.text(
        "Each dot is a row, and each cross is the center of a cluster."
        + flattened * (len(names) > 2)
        + " The axes are in scaled units." * (scale is not None)
    )
    figure = plot.Figure((9, 5.2 if len(names) > 1 else 3.2), layout="constrained")
    plot.clusters(X, result, feature_names=names, ax=figure.subplots())
    page.picture(figure, "The rows, coloured by cluster")


def _add_proof(page: Page, result: Result) -> None:
    page.heading("What is proven")
    page.text(
        "A clustering fits better if its cost is lower: the sum of squared distances from each row to the "
        "center of its cluster. No clustering can cost less than the lower bound. The proof is about this "
        "cost, with these features and this scaling. It does not say that the clusters are useful."
    )
    page.facts(proof_facts(result))


def _settings(options: Mapping[str, Any]) -> dict[str, str]:
    def shown(value: Any) -> str:
        values: NDArray[Any] = np.atleast_1d(value)
        return "yes" if values.dtype.kind == "b" else list_names([f"{item:.10g}" for item in values])

    given = {name: options[name] for name in _LIMITS if np.any(options.get(name))}
    facts = {"Weights": "each row counts by its weight"} if options.get("sample_weight") is not None else {}
    if given:
        limits = "; ".join(f"{name}: {shown(value)}" for name, value in given.items())
        facts["Limits"] = limits + "; sizes are sums of demand" * (options.get("demand") is not None)
    return facts
