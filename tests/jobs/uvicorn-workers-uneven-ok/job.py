"""A service with little to do."""

from fastapi import FastAPI

app = FastAPI()


@app.get("/sum")
def total():
    return sum(range(500_000))
