"""A kill, a full disk or a rival command leaves the old result or the new one, whole."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest

from conftest import BINARY, ROOT, foldwise

STUDY = [ROOT / "examples" / "simulated_cohort.csv", "--target", "status", "--drop", "subject,batch"]
STUDY += ["--repeats", "1", "--no-checks", "--force", "--quiet"]


def start(command, penalty, out, **options):
    line = [BINARY, command, *STUDY, "--model", f"ridge(penalty={penalty})", "--out", out]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def content(out):
    return out.read_bytes() if out.is_file() else {file.name: file.read_bytes() for file in out.iterdir()}


@pytest.fixture(params=["cv", "fit"])
def results(request, tmp_path):
    """A command, where its old result lies, that result, and the new one."""
    command, out = request.param, tmp_path / "result"
    both = []
    for penalty in (2, 1):
        assert start(command, penalty, out).communicate()[1] == ""
        both.insert(0, content(out))
    assert both[0] != both[1]
    return command, out, *both


def test_a_kill_while_it_writes_leaves_one_whole_result(results):
    command, out, old, new = results
    moments, caught = random.Random(0), 0
    for _ in range(20):
        process = start(command, 2, out)
        # Nothing can be harmed before writing begins, so the moments are drawn from then on.
        while process.poll() is None and len(os.listdir(out.parent)) == 1:
            pass
        time.sleep(moments.choice([0, 0, 0.001, 0.01, 0.05]) * moments.random())
        process.kill()
        process.communicate()
        caught += process.returncode == -signal.SIGKILL
        assert content(out) in (old, new)
        for litter in out.parent.glob(".foldwise-*"):
            shutil.rmtree(litter) if litter.is_dir() else litter.unlink()
        if content(out) == new:
            start(command, 1, out).communicate()
    assert caught > 0


@pytest.mark.parametrize("room", [0, 1_000, 10_000])
def test_a_write_that_fails_leaves_the_old_result_and_no_litter(results, room):
    command, out, old, _ = results

    def limit():
        """Past this size a write fails, as it does on a full disk."""
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    process = start(command, 2, out, preexec_fn=limit, restore_signals=False)
    assert "cannot write" in process.communicate()[1]
    assert (process.returncode, content(out), os.listdir(out.parent)) == (2, old, [out.name])


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.001)


def unfinished(folder):
    return [entry for entry in os.listdir(folder) if entry.startswith(".foldwise-")]


def start_slow_writer(out, *options, **keywords):
    """A command that is still writing its 569 folds when this returns."""
    line = [BINARY, "prepare", ROOT / "examples" / "breast_cancer.csv", "--target", "diagnosis", "--quiet"]
    line += ["--features", "mean *", "--folds", "loo", "--out", out, *options]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **keywords)
    wait_until(lambda: unfinished(out.parent), process)
    return process


def handling(number, action):
    def prepare():
        signal.signal(number, action)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return {"preexec_fn": prepare}


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM])
def test_a_signal_while_it_writes_leaves_nothing(tmp_path, number):
    process = start_slow_writer(tmp_path / "folds", **handling(number, signal.SIG_DFL))
    process.send_signal(number)
    assert (process.communicate()[1], process.returncode, os.listdir(tmp_path)) == ("", -number, [])


def test_a_run_under_nohup_outlives_its_terminal(tmp_path):
    process = start_slow_writer(tmp_path / "folds", **handling(signal.SIGHUP, signal.SIG_IGN))
    process.send_signal(signal.SIGHUP)
    assert (process.communicate()[1], process.returncode, os.listdir(tmp_path)) == ("", 0, ["folds"])


def test_a_closed_terminal_stops_a_probed_script_and_removes_its_files(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "script.sh").write_text("echo $$ >starting; mv starting pid; exec sleep 600")
    line = [BINARY, "probe", *STUDY[:3], "--quiet", "--run", "sh script.sh {in} {out}"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    process = subprocess.Popen(line, cwd=tmp_path, env=environment, **handling(signal.SIGHUP, signal.SIG_DFL))
    wait_until((tmp_path / "pid").exists, process)
    process.send_signal(signal.SIGHUP)
    assert (process.wait(), os.listdir(tmp_path / "scratch")) == (-signal.SIGHUP, [])
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_run_that_is_overtaken_while_it_writes_is_told_so_or_replaces_the_other(tmp_path, force):
    out = tmp_path / "run"
    process = start_slow_writer(out, *force)
    process.send_signal(signal.SIGSTOP)
    try:
        assert start("cv", 1, out).communicate()[1] == ""
        winner = content(out)
    finally:
        process.send_signal(signal.SIGCONT)
    message = process.communicate()[1]
    assert os.listdir(tmp_path) == ["run"]
    if force:
        assert (message, (out / "repeat-1").exists(), (out / "report.html").exists()) == ("", True, False)
    else:
        assert "a run is already saved there" in message
        assert (process.returncode, content(out)) == (2, winner)


def test_runs_that_race_with_force_leave_one_whole_run_and_the_users_file(tmp_path):
    out = tmp_path / "run"
    start("cv", 1, out).communicate()
    (out / "notes.txt").write_text("mine")
    for _ in range(3):
        rivals = [start("cv", penalty, out) for penalty in (1, 2, 3)]
        assert [rival.communicate()[1] for rival in rivals] == [""] * 3
    assert ((out / "notes.txt").read_text(), os.listdir(tmp_path)) == ("mine", ["run"])
    foldwise("verify", out)
