"""Scripts in the manner of scikit-learn's KMeans examples, run with each class and nothing else changed.

Each takes the class and a scale, which is 1 for the real size, and returns the cost of its last fit.
"""

import argparse
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_digits, load_sample_image, load_wine, make_blobs
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, StandardScaler
from sklearn.utils import shuffle

import mssc
from report import all_of, figures, header, row
from texts import zipf_counts
from timing import once


def pipeline_from_components(Model: Any, scale: float) -> float:
    X, y = load_digits(n_class=max(2, int(10 * scale)), return_X_y=True)
    X, k = X[: int(1797 * scale)], len(set(y))
    model = Model(init=PCA(n_components=k).fit(X).components_, n_clusters=k, n_init=1)
    return make_pipeline(StandardScaler(), model).fit(X)[-1].inertia_


def column_transformer(Model: Any, scale: float) -> float:
    rng, n = np.random.default_rng(0), int(20_000 * scale**2.5)
    numbers, _ = make_blobs(n, 2, centers=4, random_state=0)
    table = pd.DataFrame(numbers, columns=["age", "spend"])
    table["plan"] = rng.choice(["basic", "plus", "pro"], n, p=[0.7, 0.2, 0.1])
    table["town"] = [f"town {town}" for town in (1000 ** rng.random(n)).astype(int)]
    steps = [("numbers", StandardScaler(), ["age", "spend"]), ("text", OneHotEncoder(), ["plan", "town"])]
    pipeline = make_pipeline(ColumnTransformer(steps), Model(n_clusters=4, n_init=10, random_state=42))
    assert np.array_equal(pipeline.fit_predict(table), pipeline.predict(table))
    return pipeline[-1].inertia_


def grid_search(Model: Any, scale: float) -> float:
    X, y = shuffle(*load_wine(return_X_y=True), n_samples=max(30, int(178 * scale)), random_state=0)
    steps = [("scale", StandardScaler()), ("kmeans", Model(n_init="auto", random_state=0))]
    grid = {"kmeans__n_clusters": [2, 3, 4]}
    search = GridSearchCV(
        Pipeline([*steps, ("classify", LogisticRegression())]),
        grid,
        cv=2 + int(3 * scale),
        error_score="raise",
    )
    search.fit(X, y)
    return search.best_estimator_.set_params(kmeans__n_clusters=3).fit(X, y)["kmeans"].inertia_


def documents(scale: float) -> list[str]:
    counts = zipf_counts(0, int(3400 * scale**1.5), 8000)
    rows = (counts[[i]] for i in range(counts.shape[0]))
    return [" ".join(f"w{word}" for word in row.indices.repeat(row.data.astype(int))) for row in rows]


def text(Model: Any, scale: float) -> float:
    vectorizer = TfidfVectorizer(max_df=0.5, min_df=2)
    model = Model(n_clusters=4, max_iter=100, n_init=5, random_state=0)
    model.fit(vectorizer.fit_transform(documents(scale)))
    terms = vectorizer.get_feature_names_out()[model.cluster_centers_.argsort()[:, ::-1][:, :10]]
    assert terms.shape == (4, 10)
    return model.inertia_


def hashed_text(Model: Any, scale: float) -> float:
    steps = HashingVectorizer(n_features=2**18, dtype=np.float32), TfidfTransformer()
    pipeline = make_pipeline(*steps, Model(n_clusters=4, n_init=1, random_state=0))
    assert pipeline.fit_transform(documents(scale)).dtype == np.float32
    return pipeline[-1].inertia_


def latent_text(Model: Any, scale: float) -> float:
    steps = TfidfVectorizer(), TruncatedSVD(int(100 * scale), random_state=0), Normalizer(copy=False)
    model = Model(n_clusters=4, max_iter=100, n_init=1, random_state=0)
    return make_pipeline(*steps, model).fit(documents(scale))[-1].inertia_


def colour_quantisation(Model: Any, scale: float) -> float:
    image = load_sample_image("china.jpg") / 255
    pixels = image.reshape(-1, 3)
    sample = shuffle(pixels, random_state=0, n_samples=int(1000 * scale))
    model = Model(n_clusters=int(64 * scale), random_state=0).fit(sample)
    recoloured = model.cluster_centers_[model.predict(pixels)].reshape(image.shape)
    assert np.abs(recoloured - image).mean() < 0.1
    return model.inertia_


def elbow(Model: Any, scale: float) -> float:
    X, _ = make_blobs(int(1500 * scale), centers=4, random_state=170)
    options = {"init": "random", "n_init": 10, "max_iter": 300, "tol": 1e-4, "algorithm": "elkan"}
    costs = [Model(k, random_state=0, **options).fit(X).inertia_ for k in range(1, 6 + int(5 * scale))]
    assert costs == sorted(costs, reverse=True)
    return costs[-1]


PATTERNS = [
    pipeline_from_components,
    column_transformer,
    grid_search,
    text,
    hashed_text,
    latent_text,
    colour_quantisation,
    elbow,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[pattern.__name__ for pattern in PATTERNS])
    chosen = parser.parse_args().only
    warnings.filterwarnings("ignore", "algorithm='elkan'")
    header("Script", "KMeans, s", "ExactKMeans, s", "Cost saved", "Widest gap left")
    no_dearer = []
    for pattern in (pattern for pattern in PATTERNS if not chosen or pattern.__name__ in chosen):
        theirs, their_time = once(partial(pattern, KMeans, 1))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            ours, our_time = once(partial(pattern, mssc.ExactKMeans, 1))
        gaps = [
            float(text.split("gap of ")[1].split(";")[0])
            for w in caught
            if "gap of " in (text := str(w.message))
        ]
        left = f"{max(gaps):.2%}" if gaps else "proven"
        row(pattern.__name__.replace("_", " "), their_time, our_time, f"{1 - ours / theirs:.2%}", left)
        no_dearer.append(ours <= theirs * (1 + 1e-6))
    figures()
    all_of("No dearer than KMeans", pd.Series(no_dearer))


if __name__ == "__main__":
    main()
