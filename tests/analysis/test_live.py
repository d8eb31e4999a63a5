"""Each kind of finding on a real recording, and silence on its healthy twin."""

import pytest
from support.findings import WORKLOADS, analyze, only, problems, record_findings, start
from support.programs import PYTHON, record, wait_until


@pytest.mark.parametrize(
    ("link", "fault", "kind", "function"),
    [
        ("barrier", "compute", "straggler", "refine_mesh"),
        ("socket", "stuck", "hang", "open_archive"),
        ("queue", "stuck", "hang", "open_archive"),
    ],
)
def test_peers_wait_for_one_of_their_number(spawn, folder, link, fault, kind, function):
    pids = start(spawn, "peers.py", link, fault, 4, 2)
    assert problems(record_findings(folder, pids)) == [(kind, [pids[2]], function)]


def test_a_little_logging_is_no_fault(spawn, folder):
    pids = start(spawn, "peers.py", "barrier", "log", 4, 0)
    assert problems(record_findings(folder, pids)) == []


@pytest.mark.parametrize(
    ("name", "kind", "functions"),
    [
        ("gil", "gil", ["score_words"]),
        ("blocked-loop", "blocking", ["look_up"]),
    ],
)
def test_a_fault_in_one_process(spawn, folder, name, kind, functions):
    pids = start(spawn, "service.py", name)
    findings = record_findings(folder, pids, seconds=1)
    assert problems(findings) in [[(kind, pids, function)] for function in functions], findings
    assert all(f"`{function}` (service.py:" in findings[0]["summary"] for function in functions)


def test_a_deadlock_beside_a_running_thread(spawn, folder):
    finding = record_findings(folder, start(spawn, "service.py", "deadlock"), seconds=1)[0]
    assert (finding["kind"], finding["severity"]) == ("deadlock", "problem")
    assert finding["function"] in ["restock", "ship"]


@pytest.mark.parametrize("name", ["native-threads", "ordered-locks", "free-loop", "parked"])
def test_a_healthy_process(spawn, folder, name):
    assert problems(record_findings(folder, start(spawn, "service.py", name), seconds=1)) == []


def test_a_network_wait_is_blocking_and_not_hot(spawn, folder):
    findings = record_findings(folder, start(spawn, "service.py", "client"), seconds=1)
    blocking = only(findings, "blocking")
    assert (blocking["function"], blocking["evidence"]["cause"]) == ("quote", "network")
    assert "hot" not in [each["kind"] for each in findings]


def test_hot_names_the_users_function_above_the_library(spawn, folder):
    findings = record_findings(folder, start(spawn, "service.py", "hot"), seconds=1)
    assert only(findings, "hot")["function"] == "export_rows"
    assert "json/encoder.py" in only(findings, "hot")["summary"]
    assert "blocking" not in [each["kind"] for each in findings]


def test_torchrun(spawn, folder):
    def set_fault(fault):
        (folder / "next").write_text(fault)
        (folder / "next").replace(folder / "fault")

    def pids_at(fault):
        states = [path.read_text().split() for path in sorted(folder.glob("rank-*"))]
        return [state[1:] for state in states] == [[fault]] * 2 and [int(s[0]) for s in states]

    def findings_for(fault):
        set_fault(fault)
        wait_until(lambda: pids_at(fault), f"the ranks to see {fault}", timeout=120)
        return analyze(record("--job", pids_at(fault)[0], "--duration", 2, output=folder))

    set_fault("none")
    torchrun = ["-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"]
    # Debian's PyTorch does not start without these two.
    torchrun += ["--redirects=1", "--tee=1"]
    spawn(PYTHON, *torchrun, WORKLOADS / "ddp.py", folder, env={"GLOO_SOCKET_IFNAME": "lo"})

    assert problems(findings_for("none")) == []
    pids = pids_at("none")
    assert problems(findings_for("straggler")) == [("straggler", [pids[1]], "mix_noise")]
    assert problems(findings_for("loader")) == [("loader-stall", [pids[1]], "read_clip")]

    set_fault("leave")
    wait_until(lambda: "leave" in (folder / "rank-1").read_text(), "rank 1 to leave")
    findings = analyze(record("--job", pids[0], "--duration", 2, output=folder))
    assert problems(findings) == [("hang", [pids[1]], "finish")]
    assert "Rank 1 has left" in findings[0]["summary"]
