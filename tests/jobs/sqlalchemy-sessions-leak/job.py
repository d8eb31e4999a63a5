"""A service that keeps its sessions."""

from flask import Flask
from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session

app, sessions = Flask(__name__), []
engine = create_engine("sqlite:///users.db", pool_size=5, max_overflow=2)


def count_users():
    sessions.append(Session(engine))
    return sessions[-1].execute(text("select 1")).scalar()


@app.get("/count")
def count():
    return {"users": count_users()}
