"""How summaries, figures and reports say what is proven."""


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def proven(gap: float) -> str:
    """A solve is "optimal" at any gap that was asked for, so only a gap of 0 proves the best."""
    return f"proven within {percent(gap)} of the best" if gap > 0 else "proven the best"
