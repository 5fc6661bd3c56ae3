"""Sparse test data: generated text, a real dictionary, and one-hot tables."""

import gzip
import re
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import OneHotEncoder


def zipf_counts(seed: int, n: int = 20_000, words: int = 30_000) -> sparse.csr_array:
    """Word counts of documents that mix a common Zipf vocabulary with one of 30 topics of unequal sizes."""
    rng = np.random.default_rng(seed)
    topics = 30
    topic = rng.choice(topics, n, p=rng.dirichlet(np.full(topics, 2.0)))
    document = np.repeat(np.arange(n), np.ceil(rng.lognormal(4.4, 0.7, n)).astype(int))
    frequency = 1 / np.arange(3, words + 3)
    rank = rng.choice(words, len(document), p=frequency / frequency.sum())
    on_topic = rng.random(len(document)) < rng.beta(2, 5, n)[document]
    own_order = np.array([rng.permutation(words) for _ in range(topics)])
    word = np.where(on_topic, own_order[topic[document], rank], rank)
    return sparse.csr_array(
        (np.ones(len(word)), (document.astype(np.int32), word.astype(np.int32))), (n, words)
    )


def zipf_tfidf(seed: int, n: int = 20_000, words: int = 30_000) -> sparse.csr_array:
    return sparse.csr_array(TfidfTransformer().fit_transform(zipf_counts(seed, n, words)))


def dictionary_entries(path: Path, n: int = 20_000) -> list[str]:
    """The n longest entries of a dictd file, such as those of Debian's dict-gcide and dict-foldoc."""
    with gzip.open(path, "rt", encoding="utf-8", errors="replace") as file:
        entries = re.split(r"\n\n(?=\S)", file.read())
    return [entries[i] for i in np.sort(np.argsort([-len(entry) for entry in entries], kind="stable")[:n])]


def one_hot_table(seed: int, n: int, levels: tuple[int, ...] = (4, 12, 5000)) -> sparse.csr_array:
    """Three numbers in five groups, and a category of Zipf frequencies for each entry of `levels`."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(5, 3))[rng.integers(5, size=n)] + 0.5 * rng.normal(size=(n, 3))
    categories = np.column_stack([(count ** rng.random(n)).astype(int) for count in levels])
    return sparse.csr_array(sparse.hstack([numbers, OneHotEncoder().fit_transform(categories)]))
