"""Downloads many files."""

import os
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import requests


def download(number):
    return requests.get("http://127.0.0.1:9000/0.3", timeout=9).content


with ThreadPoolExecutor(8) as pool:
    for future in as_completed([pool.submit(download, number) for number in range(5000)]):
        future.result()
        Path(os.environ["READY"]).touch()
