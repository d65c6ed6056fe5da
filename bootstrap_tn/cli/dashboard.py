"""`dashboard`: serves the MLflow UI on loopback."""

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command


@click.command(cls=Command)
@click.option("--port", type=options.POSITIVE_INTEGER, default=5000, metavar="PORT")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def run_dashboard(port: int, no_browser: bool) -> None:
    from bootstrap_tn.tracking.dashboard import serve_dashboard  # imported late: it needs the train extra

    serve_dashboard(port, open_browser=not no_browser)
