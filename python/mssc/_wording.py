"""How summaries, figures and reports say what is proven."""


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def proven(gap: float) -> str:
    """A solve is "optimal" at any gap that was asked for, so only a gap of 0 proves the best."""
    return f"proven within {percent(gap)} of the best" if gap > 0 else "proven the best"


def share(part: float) -> str:
    """A share in whole percent, for a reader in a hurry. Only none reads 0%, and only all reads 100%."""
    if 0 < part < 0.01:
        return f"{part:.1%}" if part >= 0.001 else "under 0.1%"
    if 0.99 < part < 1 - 1e-12:
        return f"{part:.1%}" if part <= 0.999 else "over 99.9%"
    return f"{part:.0%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
