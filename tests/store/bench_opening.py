"""How opening grows with the number of ranks, as a ratio of CPU time within one run."""

from formats.bench_reading import measure
from support.folders import make_job
from support.programs import CLI


def test_1024_ranks_against_100(folder):
    seconds, megabytes = {}, {}
    for ranks in (100, 1024):
        job = make_job(folder / str(ranks), ranks=ranks, slow=77, ranks_per_host=8, variety=200)
        seconds[ranks], megabytes[ranks] = measure(CLI, "analyze", "--json", job, runs=5)
    ratio = seconds[1024] / seconds[100]
    print(f"\nopen 1,024 ranks with findings: {ratio:.1f}x the time of 100 (target 12x);", end=" ")
    print(f"{seconds[1024]:.2f} s of CPU, {megabytes[1024]:.0f} MB")
    assert ratio <= 12
