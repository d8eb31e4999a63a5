"""A web service with a login form and a status page."""

import hashlib
import hmac
import os

from tornado.ioloop import IOLoop
from tornado.web import Application, RequestHandler

FIXED = os.environ.get("FIXED") == "1"


def derive_key(password):
    return hashlib.pbkdf2_hmac("sha512", password, b"sixteen byte pad", 300_000)


class Login(RequestHandler):
    async def post(self):
        if FIXED:
            key = await IOLoop.current().run_in_executor(None, derive_key, self.request.body)
        else:
            key = derive_key(self.request.body)
        self.write({"welcome": hmac.compare_digest(key, stored_key)})


class Status(RequestHandler):
    def get(self):
        self.write({"up": True})


stored_key = derive_key(b"example")
Application([("/login", Login), ("/status", Status)]).listen(8888, "127.0.0.1")
IOLoop.current().start()
