"""Describe a model's service."""

import httpx
from fastapi import FastAPI

app = FastAPI()


@app.get("/score")
def score(text: str) -> int:
    return len(text)


if __name__ == "__main__":
    print(httpx.URL("/score", params={"text": "a"}), app.openapi())
