"""Reads from MinIO, on the sandbox's loopback, with the real `aws`."""

import json
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import logs
from support.folders import make_job
from support.programs import cli, conda_program, wait_until
from support.window import xdotool

PORT = 9123
ENV = {
    "PATH": "/usr/bin:/bin",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": f"http://127.0.0.1:{PORT}",
    "AWS_ACCESS_KEY_ID": "tester",
    "AWS_SECRET_ACCESS_KEY": "test-password",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": "/dev/null",
    "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
    "AWS_MAX_ATTEMPTS": "1",
}


def aws(*args):
    command = ["aws", "--endpoint-url", ENV["AWS_ENDPOINT_URL"], "s3", *map(str, args)]
    subprocess.run(command, env=ENV | {"AWS_MAX_ATTEMPTS": "9"}, check=True)


def listens():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


@pytest.fixture(scope="module", autouse=True)
def bucket():
    with tempfile.TemporaryDirectory() as name:
        files = {f"run-1/rank [{i}].txt": f"main;step{i} 10\n" for i in range(2)}
        files |= {"run-1/model.pt": "main;weights 5\n", "run-10/rank.txt": "main;other 7\n"}
        files |= {"hung/slurm-7.out": logs.text(*logs.job()), "data/part-0.parquet": "x"}
        for key, text in files.items():
            Path(name, "up", key).parent.mkdir(parents=True, exist_ok=True)
            Path(name, "up", key).write_text(text)
        make_job(Path(name, "up/report"))

        env = {"MINIO_ROOT_USER": "tester", "MINIO_ROOT_PASSWORD": "test-password", "HOME": name}
        env |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        command = ["server", "--quiet", "--address", f"127.0.0.1:{PORT}", f"{name}/store"]
        with subprocess.Popen([conda_program("minio", "minio"), *command], env=env) as server:
            try:
                wait_until(listens, "MinIO")
                aws("mb", "s3://jobs")
                aws("cp", "--recursive", "--quiet", f"{name}/up", "s3://jobs")
                yield Path(name, "up")
            finally:
                server.terminate()


def analyze(folder, location, expect=0, **env):
    env = ENV | {"XDG_CACHE_HOME": str(folder)} | env
    result = cli("analyze", "--json", location, env=env, expect=expect)
    assert list(folder.glob("stakeout/fetched/*")) == []
    return json.loads(result.stdout or "{}"), result.stderr


def test_only_profiles_and_logs_under_the_prefix_are_fetched(folder):
    report, said = analyze(folder, "s3://jobs/run-1")
    assert {row["name"] for row in report["functions"]} == {"main", "step0", "step1"}
    assert "Fetching from S3: 100%" in said and "1 object under “s3://jobs/run-1”" in said


def test_one_log(folder):
    report, _ = analyze(folder, "s3://jobs/hung/slurm-7.out")
    assert report["findings"][0]["pids"] == [502]


def test_a_report_folder(folder, bucket):
    report, _ = analyze(folder, "s3://jobs/report/")
    local, _ = analyze(folder, bucket / "report")
    assert (report["functions"], report["findings"]) == (local["functions"], local["findings"])


@pytest.mark.parametrize(
    ("location", "env", "advice"),
    [
        ("s3://jobs/run-1", {"PATH": "/nowhere"}, "Install the AWS command line"),
        ("s3://jobs/run-1", {"AWS_SECRET_ACCESS_KEY": "wrong"}, "s3:ListBucket"),
        ("s3://absent/run-1", {}, "Check the name of the bucket"),
        ("s3://jobs/data", {}, "Check the prefix"),
    ],
)
def test_a_failure_says_what_to_do(folder, location, env, advice):
    _, said = analyze(folder, location, expect=1, **env)
    assert location in said and advice in said


def test_open_location_in_the_window(desktop, folder):
    window = desktop.open(env=ENV | {"XDG_CACHE_HOME": str(folder)})
    window.wait_for("Python process", "label")
    window.key("ctrl+l")
    window.wait_for("with your own")
    wait_until(lambda: xdotool("getactivewindow", "getwindowname") == "Open Location", "the dialog")
    window.type("s3://jobs/run-1")
    window.key("Return")
    window.wait_for("step1")
