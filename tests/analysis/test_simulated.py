"""Cases that are hard to cause on one small machine."""

import shutil

import pytest
from support.findings import analyze, only, problems
from support.programs import cli
from support.simulated_jobs import (
    FAULTS,
    LINKS,
    LOADER,
    LOADER_WAIT,
    LOOP,
    PACKAGES,
    Job,
    own,
    write_process,
)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_on_each_link(folder, link, fault):
    kind, function = FAULTS[fault][:2]
    assert problems(analyze(Job(link, fault=fault).write(folder))) == [(kind, [1002], function)]


@pytest.mark.parametrize("link", LINKS)
def test_a_healthy_job_whose_first_rank_logs(folder, link):
    assert problems(analyze(Job(link, size=8, logging=0.05).write(folder))) == []


def test_a_straggler_comes_with_its_figures(folder):
    finding = analyze(Job(fault="compute", cost=0.6, samples=3000).write(folder))[0]
    assert finding["summary"].startswith("Rank 2 holds the others back. It spends ")
    assert "`resample` (solve.py:1" in finding["summary"]
    assert finding["evidence"]["share"] == pytest.approx(0.6, abs=0.05)
    assert finding["evidence"]["time_to_gain"] == pytest.approx(0.6, abs=0.05)
    assert finding["evidence"]["peer_share"] == 0


def test_slow_ranks_that_share_a_host(folder):
    job = Job(size=8, hosts=2, fault="compute", culprits=(4, 5, 6, 7))
    finding = only(analyze(job.write(folder)), "straggler")
    assert finding["ids"] == [f"node1/{job.pid(rank)}" for rank in job.culprits]
    assert "They share the host node1." in finding["summary"]


def test_a_difference_within_noise_asks_for_a_longer_recording(folder):
    findings = analyze(Job(fault="compute", cost=0.15, samples=25).write(folder))
    assert problems(findings) == []
    assert "longer recording" in only(findings, "few-samples")["advice"]


def test_poor_coverage_withholds_findings(folder):
    facts = dict.fromkeys(range(4), {"samples": 1300, "errors": 26000})
    [finding] = analyze(Job(fault="compute", samples=1300, facts=facts).write(folder))
    assert finding["kind"] == "poor-coverage"
    assert finding["evidence"] == {"samples": 4 * 1300, "errors": 4 * 26000}


def test_a_rank_that_exits_is_not_called_slow(folder):
    Job(fault="hang").write(folder)
    facts = {"role": "rank", "rank": 2, "world_size": 4, "exited": True}
    write_process(folder, 1002, [(*LOOP, own("save", 70))] * 60, facts)
    findings = analyze(folder)
    assert problems(findings) == [("hang", [1002], None)]
    assert "Rank 2 has exited." in findings[0]["summary"]

    shutil.rmtree(folder / "facts")
    assert "straggler" not in [each["kind"] for each in analyze(folder)]


def test_a_rank_that_leaves_during_the_recording_is_not_called_slow(folder):
    work = (*LOOP, own("update", 51))
    wait = (*LOOP, own("combine", 61), *LINKS["gloo"][0])
    end = (own("<module>", 91), ("barrier", *wait[-1][1:]))
    for rank in range(4):
        stacks = [work, work, wait] * 100 + [end if rank == 1 else wait] * 200
        write_process(folder, 1000 + rank, stacks, {"role": "rank", "rank": rank})
    findings = analyze(folder)
    assert problems(findings) == [("hang", [1001], "<module>")]
    assert "Rank 1 has left the others" in findings[0]["summary"]
    assert "Rank 1 has left the others" in cli("convert", folder, "--to", "html").stdout


@pytest.mark.parametrize(
    ("seconds", "severity", "words"), [(3, "info", "only 3 s"), (7, "problem", "the last 7 s")]
)
def test_a_stop_late_in_the_recording(folder, seconds, severity, words):
    meet = (*LOOP, *LINKS["gloo"][0])
    steps = [(*LOOP, own("fit", 9)), meet] * 50 * (10 - seconds)
    for rank, stop in enumerate([(*LOOP, own("save", 5)), meet, meet]):
        thread = {"tid": 10 + rank, "cpu_seconds": 0.1, "runqueue_seconds": 0}
        facts = {"role": "rank", "rank": rank, "world_size": 3, "threads": [thread]}
        write_process(folder, 10 + rank, steps + [stop] * 100 * seconds, facts)
    hang = only(analyze(folder), "hang")
    assert (hang["severity"], hang["function"]) == (severity, "save") and words in hang["summary"]


def test_long_steps_are_no_hang(folder):
    work = (*LOOP, own("update", 51))
    wait = (*LOOP, own("combine", 61), *LINKS["gloo"][0])
    for rank in range(4):
        step = [work] + [(*LOOP, own("back_off", 17)) if rank == 1 else wait] * 200
        write_process(folder, 1000 + rank, (step * 3)[100:], {"role": "rank", "rank": rank})
    assert problems(analyze(folder)) == [("straggler", [1001], "back_off")]


def test_a_worker_that_gets_more_tasks_holds_nobody_back(folder):
    take = (own("consume", 5), ("get", "multiprocessing/queues.py", 103))
    task = (own("consume", 6), own("resize", 9))
    for pid, busy in enumerate([1, 2, 5, 1], 1000):
        write_process(folder, pid, ([task] * busy + [take] * (10 - busy)) * 100, {"role": "worker"})
    assert problems(analyze(folder)) == []


def test_a_rank_that_was_gone_before_the_recording(folder):
    for path in Job(fault="hang").write(folder).glob("*/pid-1002.*"):
        path.unlink()
    finding = only(analyze(folder), "hang")
    assert (finding["ranks"], finding["pids"]) == ([2], [])


def test_ranks_that_wait_for_an_idle_server_do_not_hang(folder):
    Job(fault="hang", culprits=(0,)).write(folder)
    idle = (*LOOP, ("_run_once", "asyncio/base_events.py", 1), ("select", "selectors.py", 1))
    write_process(folder, 1000, [idle] * 500, {"role": "rank", "rank": 0, "world_size": 4})
    assert problems(analyze(folder)) == []


def test_a_rank_that_never_comes_waits_for_its_loaders_worker(folder):
    Job(fault="hang", culprits=(0,)).write(folder)
    rank = {"role": "rank", "rank": 0, "world_size": 4}
    write_process(folder, 1000, [(*LOOP, *LOADER_WAIT)] * 500, rank)
    loop = ("_worker_loop", PACKAGES + "torch/utils/data/_utils/worker.py", 300)
    behind_fork_server = {"role": "worker", "ppid": 2000, "works_for": 1000}
    write_process(folder, 2001, [(loop, own("open_clip", 7))] * 500, behind_fork_server)
    assert problems(analyze(folder))[0] == ("hang", [1000], "open_clip")


def test_a_loader_without_workers(folder):
    fetch = ("fetch", PACKAGES + "torch/utils/data/_utils/fetch.py", 50)
    stacks = [(*LOOP, LOADER[0], fetch, own("parse_record", 5))] * 4 + [(*LOOP, own("fit", 9))]
    write_process(folder, 7, stacks * 100, {"role": "main"})
    findings = analyze(folder)
    assert problems(findings) == [("loader-stall", [7], "parse_record")]
    assert "num_workers" in findings[0]["advice"]


def test_the_bar_of_a_loader_agrees_with_the_verdict(folder):
    worker = (("_worker_loop", PACKAGES + "torch/utils/data/_utils/worker.py", 300),)
    idle = (*worker, *LOADER_WAIT[2:])
    decode, fit = (*worker, own("decode", 5)), (*LOOP, own("fit", 9))
    job = folder / "job"
    for pid, stacks in ((10, [LOOP + LOADER_WAIT] * 4 + [fit]), (20, [fit] * 5)):
        write_process(job, pid, stacks * 100, {"role": "rank", "rank": pid // 10 - 1})
    for pid, parent, stacks in (
        (11, 10, [decode] * 400 + [(*decode, own("crop", 7))] * 100),
        (12, 10, [decode] * 120 + [idle] * 80),
        (21, 20, [idle] * 500),
    ):
        write_process(job, pid, stacks, {"role": "worker", "ppid": parent})
    cli("convert", job, "--to", "html", "--output", folder / "page.html")
    page = (folder / "page.html").read_text()
    assert "waits for data 80%" in page and "Data loading 80%" in page
    assert "spends 70% of its time" in page and "decode 70%" in page


def test_an_iterator_over_a_queue_is_a_loader_unless_it_may_yield_events(folder):
    get = ("get", "queue.py", 171), ("wait", "threading.py", 320)
    batch, wait = (*LOOP, own("next_batch", 5), *get), (*LOOP, own("__next__", 5), *get)
    write_process(folder / "slow", 7, [batch, batch, (*LOOP, own("fit", 9))] * 100, {})
    write_process(folder / "events", 7, [wait, wait, (*LOOP, own("fit", 9))] * 100, {})
    write_process(folder / "idle", 7, [wait] * 300, {})
    assert problems(analyze(folder / "slow")) == [("loader-stall", [7], None)]
    assert only(analyze(folder / "events"), "loader-stall")["severity"] == "info"
    assert problems(analyze(folder / "idle")) == []


def test_a_framework_that_is_busy_in_many_small_functions(folder):
    def library(name):
        return name, PACKAGES + "web/app.py", 5

    failing = library("serve"), library("log_error")
    stacks = [(*failing, library(f"format_{n}")) for n in range(16)]
    stacks += [(library("serve"), library(f"route_{n}")) for n in range(4)]
    write_process(folder, 7, stacks * 20, {})
    hot = only(analyze(folder), "hot")
    assert hot["function"] == "log_error" and hot["summary"].startswith("80%")


def test_users_extend_the_table(folder):
    write_process(folder / "job", 7, [(*LOOP, own("ask", 5)), (*LOOP, own("fit", 9))] * 100, {})
    table = folder / "config/stakeout/meanings.txt"
    table.parent.mkdir(parents=True)
    table.write_text("database solve.py ask\nnonsense\n")
    env = {"XDG_CONFIG_HOME": str(folder / "config")}

    assert "blocking" not in [each["kind"] for each in analyze(folder / "job")]
    blocking = only(analyze(folder / "job", env=env), "blocking")
    assert (blocking["function"], blocking["evidence"]["cause"]) == ("ask", "database")
    assert "meanings.txt, line 2" in cli("analyze", folder / "job", env=env).stderr
