"""Serves a model that is split over two ranks."""

import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import torch.distributed as dist


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        dist.broadcast_object_list([self.path])
        self.send_error(204)


dist.init_process_group("gloo")
Path(os.environ["READY"]).touch()
if dist.get_rank() == 0:
    HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
while True:
    dist.broadcast_object_list([None], 0)
