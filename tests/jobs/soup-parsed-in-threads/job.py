"""Extracts the offers from an archive of saved shop pages."""

import os
import time
import zlib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from bs4 import BeautifulSoup

FIXED = os.environ.get("FIXED") == "1"
ROW = '<li class="offer"><a href="/item/{0}">Item {0}</a> <span class="price">{0}.99</span></li>'
SAVED = zlib.compress(f"<ul>{''.join(map(ROW.format, range(250)))}</ul>".encode())


def extract_offers(html):
    page = BeautifulSoup(html, "html.parser")
    offers = {row.a["href"]: float(row.select_one(".price").text) for row in page.select(".offer")}
    page.decompose()
    return offers


def scrape_page(number):
    return number, extract_offers(zlib.decompress(SAVED).decode())


if __name__ == "__main__":
    with ProcessPoolExecutor(2) if FIXED else ThreadPoolExecutor(6) as pool:
        while True:
            began, used = time.monotonic(), time.process_time()
            pages = dict(pool.map(scrape_page, range(60)))
            took = time.monotonic() - began
            cores = (time.process_time() - used) / took
            print(f"{len(pages) / took:.0f} pages a second, {cores:.2f} cores here", flush=True)
            Path(os.environ["READY"]).touch()
