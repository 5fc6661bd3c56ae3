"""OSQP handles Ctrl-C by itself while it iterates, and then prints a line."""

import io
import os
import signal
import subprocess
import sys
import threading
from contextlib import redirect_stdout

import numpy as np
import pytest

from mssc._run.lp import solve_lp
from mssc._run.muting import muted_thread

# In a process of its own, because OSQP may hold the GIL.
PRESS_CTRL_C = """
import os, signal, sys, time
for _ in range(10_000):
    os.kill(int(sys.argv[1]), signal.SIGINT)
    time.sleep(0.005)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="os.kill cannot send Ctrl-C to one process there")
def test_ctrl_c_in_osqp_prints_nothing(capfd):
    rng = np.random.default_rng(0)
    rows, columns = np.indices((120, 60), np.int32).reshape(2, -1)
    program = (rng.normal(size=60), rows, columns, rng.normal(size=rows.size), -np.ones(120), np.ones(120))
    assert solve_lp(lambda: False, *program)[0].size == 60
    stream = sys.stdout
    previous = signal.signal(signal.SIGINT, lambda number, frame: None)
    presser = subprocess.Popen([sys.executable, "-c", PRESS_CTRL_C, str(os.getpid())])
    try:
        while solve_lp(lambda: False, *program)[0].size:
            assert presser.poll() is None, "OSQP was never interrupted"
    finally:
        presser.kill()
        presser.wait()
        signal.signal(signal.SIGINT, previous)
    assert capfd.readouterr().out == ""
    assert sys.stdout is stream


def test_muting_a_thread_loses_nothing_that_another_prints(capsys):
    muted, redirected = threading.Event(), threading.Event()

    def chatter():
        with muted_thread():
            print("chatter")
            muted.set()
            redirected.wait()

    thread = threading.Thread(target=chatter)
    thread.start()
    muted.wait()
    print("during")
    with redirect_stdout(io.StringIO()) as elsewhere:
        redirected.set()
        thread.join()
        print("redirected")
    print("after")
    assert (capsys.readouterr().out, elsewhere.getvalue()) == ("during\nafter\n", "redirected\n")
