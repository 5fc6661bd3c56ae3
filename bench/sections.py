"""The sections of the benchmarks, in the report's order."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

import baselines
import limited
import proofs
import survey
import tables
import threads
from timing import Record


@dataclass
class Measured:
    """Yields a record for each instance. The report is made from these when the page is written."""

    title: str
    seconds: float  # an estimate, for two quiet cores
    measure: Callable[[Namespace], Iterator[Record]]
    report: Callable[[pd.DataFrame], None]


@dataclass
class Script:
    """A script in this folder that prints Markdown. DATA and WORK in its command stand for those folders."""

    title: str
    seconds: float
    command: str
    about: str
    shown: str = ""  # on the users' page too: "all" of it, or its "ends"


Section = Measured | Script


def sections(full: bool, planar_limit: float) -> dict[str, Section]:
    return _measured(full, planar_limit) | _scripts(full)


def _measured(full: bool, planar_limit: float) -> dict[str, Section]:
    return {
        "real": Measured("Real tables", 1200, tables.real, tables.report_real),
        "untuned": Measured("Real tables, with the defaults", 150, tables.untuned, tables.report_untuned),
        "growth": Measured("Ten times the rows", 90, tables.growth, tables.report_growth),
        "paper": Measured("The paper's 92 instances", 35, proofs.paper, proofs.report_paper),
        "general": Measured("Larger real data", 45, proofs.general, proofs.report_general),
        "planar": Measured(
            "Planar data, k up to 100", 90 + 5 * planar_limit, proofs.planar, proofs.report_planar
        ),
        "seeds": Measured(
            "Planar data, two more seeds", 60 + 4 * planar_limit, proofs.seeds, proofs.report_seeds
        ),
        "colours": Measured("The colours of a photograph", 125, proofs.colours, proofs.report_colours),
        "yeast": Measured("Overlapping clusters in eight dimensions", 65, proofs.yeast, proofs.report_yeast),
        "constrained": Measured("Constraints", 10, proofs.constrained, proofs.report_constrained),
        "balanced": Measured("Equal sizes", 600, limited.balanced, limited.report_balanced),
        "limited": Measured(
            "Other limits, fairness and outliers", 300, limited.limited, limited.report_limited
        ),
        "digits": Measured("scikit-learn's digits", 90, proofs.digits, proofs.report_digits),
        "mixtures": Measured(
            "A million points", 250 if full else 90, survey.mixtures, survey.report_mixtures
        ),
        "line": Measured("One dimension", 15, baselines.line, baselines.report_line),
        "survey": Measured("Where mssc is slow", 120, survey.survey, survey.report_survey),
        "sdp": Measured(
            "The paper's instances by the SDP alone", 40, proofs.paper_by_sdp, proofs.report_paper_by_sdp
        ),
        "prototype": Measured(
            "Against the prototype", 700 if full else 100, baselines.prototype, baselines.report_prototype
        ),
        "scs": Measured("Against CVXPY with SCS", 30, baselines.scs, baselines.report_scs),
        "methods": Measured("The choice of bound", 130, baselines.methods, baselines.report_methods),
        "threads": Measured("Two threads against one", 120, threads.speed_ups, threads.report),
    }


def _scripts(full: bool) -> dict[str, Section]:
    cases, endurance, exact = (100_000, 300, 30) if full else (3000, 30, 3)
    study = "study.py DATA" + ("" if full else " --only paper")
    return {
        "kmeans": Script(
            "Against KMeans",
            400,
            "against_kmeans.py",
            "Generated data that misleads heuristics. The limit is 3 times KMeans's time, or a second.",
            shown="all",
        ),
        "dropin": Script(
            "Scripts written for KMeans",
            200,
            "dropin.py",
            "Only the class name is changed, and no limit is set.",
        ),
        "sparse": Script(
            "Sparse data",
            100,
            "tfidf.py",
            "k=10. Real text is added by naming dictd files, such as that of Debian's dict-gcide.",
        ),
        "files": Script("Large files", 60, "files.py", "A table is read and written back."),
        "race": Script(
            "Against k-means-constrained",
            500,
            "against_constrained.py DATA",
            "The rival has its defaults, and so one thread. mssc is stopped once it has the rival's cost.",
            shown="all",
        ),
        "cluster": Script(
            "Dask workers", 30, "cluster.py", "Target: two workers are 1.5 times as fast as one."
        ),
        "interfaces": Script(
            "Estimator, command, reader and sweep", 60, "interfaces.py DATA", "Targets are upper limits."
        ),
        "latency": Script("Overhead and stopping", 20, "latency.py", "Target: a stop takes under a second."),
        "verify": Script(
            "Checking certificates", 150, "verify.py DATA", "In time: within twice the solve, or a second."
        ),
        "tight": Script(
            "A gap of 1e-7",
            40,
            "verify.py DATA --only Paper --gap 1e-7",
            "Target: 88 of the 92, within a minute each.",
        ),
        "constrained_cli": Script(
            "Constraints through the command",
            35,
            "constrained_cli.py DATA --time-limit 30",
            "Each proof is verified.",
        ),
        "campaign": Script(
            "Against enumeration",
            cases / 100,
            f"campaign.py --cases {cases} --jobs 2",
            "Random tiny problems.",
            shown="ends",
        ),
        "limited_campaign": Script(
            "Against enumeration, with limits and outliers",
            cases / 100,
            f"campaign.py --cases {min(cases, 30_000)} --jobs 2 --limited",
            "Random tiny problems, of up to 9 rows.",
            shown="ends",
        ),
        "radii": Script(
            "Stability",
            200,
            "radii.py DATA",
            "See [stability](stability.md). Target: the prototype's radii, in under a second each.",
        ),
        "radius_campaign": Script(
            "Radii against enumeration", 100, "radius_campaign.py", "Random tiny problems.", shown="ends"
        ),
        "kills": Script(
            "Killed and resumed", 35, "kills.py", "A solve with a checkpoint gets SIGKILL at random."
        ),
        "endurance": Script(
            "A solve that cannot finish",
            endurance + 5,
            f"endurance.py --seconds {endurance}",
            "Its bound must keep rising.",
        ),
        "study": Script(
            "The study", 270 if full else 35, study, "See [the study](study.md). Target: a minute for the 24."
        ),
        "landscape": Script(
            "The landscape",
            100 + 5 * exact,
            f"landscape.py DATA --out WORK/landscape --time-limit {exact}",
            "See [the landscape](landscape.md). Target: 10 minutes.",
        ),
        "builds": Script(
            "Compilers, with OpenMP and without",
            400,
            "builds.py DATA WORK/builds",
            "The solves of the section on threads, on two threads. A pool stands in for OpenMP.",
        ),
        "kernels": Script(
            "Kernels", 45, "kernels.py WORK/kernels", "Over 100% of the bandwidth means it ran in cache."
        ),
    }
