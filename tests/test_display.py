import io
import math
from contextlib import redirect_stderr

import pytest

from mssc import Progress
from mssc._run.display import progress_display


class Terminal(io.StringIO):
    def isatty(self):
        return True


Notebook = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})


def shown(kind, verbose, *times):
    with redirect_stderr(kind()) as stream, progress_display(verbose) as show:
        for nodes, time in enumerate(times):
            show(Progress(8.0 if nodes else math.inf, 6.0, 0.25, nodes, 1, time, "sdp"))
    return stream.getvalue()


@pytest.mark.parametrize("kind", [Terminal, Notebook])
def test_a_slow_solve_shows_one_line_and_wipes_it(kind):
    _, line, wipe, rest = shown(kind, None, 0.1, 1.5, 1.55).split("\r")
    assert line.split() == ["1.5", "s", "cost", "8", "bound", "6", "gap", "25.000%", "nodes", "1"]
    assert (wipe, rest) == (" " * len(line), "")


@pytest.mark.parametrize(
    "kind, verbose, time", [(Terminal, None, 0.5), (Terminal, False, 9), (io.StringIO, None, 9)]
)
def test_silence(kind, verbose, time):
    assert shown(kind, verbose, 0.1, time) == ""


def test_a_log_gets_paced_lines_and_the_last_state_when_asked():
    lines = shown(io.StringIO, True, 0.1, 0.2, 2.5, 2.6, 2.7).split("\n")
    assert [line[-7:] for line in lines] == ["nodes 0", "nodes 2", "nodes 4", ""]
    assert "none yet" in lines[0]
