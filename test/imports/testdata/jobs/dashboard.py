"""Render a page of training progress."""

import requests
from flask import Flask, render_template_string

app = Flask(__name__)


def main() -> None:
    with app.app_context():
        print(render_template_string("{{ status }}", status=requests.codes.ok))


if __name__ == "__main__":
    main()
