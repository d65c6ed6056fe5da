"""Sweeps, a tracking server, and the dashboard and the report in a real browser."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support.commands import COMMAND, SAMPLES_DIRECTORY, run_cli, run_cli_expecting_error
from support.processes import LOOPBACK, get_free_port, run_in_background, wait_until

from bootstrap_tn.registry.connection import connect_store, mlflow

SWEEP_CONFIG = f"""
extends = "shipped"
rounds = 1
[teach]
readings = false
[sweep]
"teach.hidden" = [false, true]
random_seed = [1, 2]
[domains.weather]
corpus = "{SAMPLES_DIRECTORY}/corpora/weather"
gold = ["{SAMPLES_DIRECTORY}/gold/weather.gold", "error.gold"]
[domains.recipes]
gold = ["{SAMPLES_DIRECTORY}/gold/recipes.gold", "markup.gold"]
"""
VIEWPORT_WIDTHS = {"desktop": 1400, "phone": 390}
UI_TIMEOUT_MILLISECONDS = 90_000


@pytest.fixture(scope="module")
def sweep_directory(tmp_path_factory):
    """The working directory of a sweep that was killed after its first run, and then resumed."""
    directory = tmp_path_factory.mktemp("sweep")
    (directory / "grid.toml").write_text(SWEEP_CONFIG, "utf-8")
    (directory / "error.gold").write_text("{1|einn}\nHiti {5|rangt} stig.\n", "utf-8")
    (directory / "markup.gold").write_text(
        "{1|einn}\n<script>document.title = 'x'</script> {2.|rangt} hæð\n", "utf-8"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{directory}/mlflow.db")
        with run_in_background(*COMMAND, "bootstrap", "grid.toml", cwd=directory) as process:
            wait_until(lambda: any(directory.glob("runs/grid/*seed_2/round-0")))
            process.kill()
        (first_manifest,) = directory.glob("runs/grid/*false*seed_1/round-1/model.json")
        modification_time = first_manifest.stat().st_mtime_ns
        stdout = run_cli("bootstrap", "grid.toml", "--format", "json", cwd=directory)
        (directory / "stdout.json").write_text(stdout, "utf-8")
        assert first_manifest.stat().st_mtime_ns == modification_time
        yield directory


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])


def open_page(browser, width):
    """Return a page that blocks HTTP requests to any host but loopback."""
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    return page


def save_screenshot(page, name, default_directory):
    page.screenshot(path=Path(os.environ.get("SCREENSHOTS", default_directory), f"{name}.png"))


def test_sweep_logs_child_runs_under_one_parent(sweep_directory):
    with connect_store():
        runs = mlflow.search_runs(experiment_names=["grid"], output_format="list")
    (parent,) = (run for run in runs if "mlflow.parentRunId" not in run.data.tags)
    children = [run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id]
    expected_names = {f"hidden={value}, seed {seed}" for value in ("true", "false") for seed in (1, 2)}
    assert {run.info.run_name for run in children} == expected_names
    assert {run.info.status for run in runs} == {"FINISHED"}


def test_sweep_runs_share_cached_examples(sweep_directory):
    assert len(list(sweep_directory.glob("runs/grid/materials/examples-*"))) == 1


def test_sweep_writes_its_table_and_figure(sweep_directory):
    output_directory = sweep_directory / "runs" / "grid"
    rows = json.loads((sweep_directory / "stdout.json").read_bytes())["sweep"]
    assert [row["verdict"] for row in rows[:3]] == ["baseline"] * 3
    assert len(rows[-1]["errors by seed"].split()) == 2
    csv_rows = list(csv.DictReader((output_directory / "sweep.csv").read_text("utf-8").splitlines()))
    assert len(csv_rows) == len(rows) == 6
    assert (output_directory / "sweep.svg").exists()
    assert (output_directory / "sweep.md").exists()


@pytest.mark.parametrize(
    ("sweep_table", "expected_message"),
    [("rounds = 2", "give a list"), ("round = [1]", "unknown key"), ("rounds = [1, 1]", "same settings")],
)
def test_invalid_sweep_is_rejected_before_training(tmp_path, sweep_table, expected_message):
    (tmp_path / "invalid.toml").write_text(f'[sweep]\n{sweep_table}\n[domains.a]\ncorpus = "."')
    assert expected_message in run_cli_expecting_error("bootstrap", "invalid.toml", cwd=tmp_path)


@pytest.mark.parametrize("device", VIEWPORT_WIDTHS)
@pytest.mark.parametrize("report_directory", ["grid", "grid/hidden=true_seed_1"], ids=["sweep", "run"])
def test_report_fits_viewport_filters_errors_and_escapes_text(
    sweep_directory, browser, device, report_directory, tmp_path
):
    page = open_page(browser, VIEWPORT_WIDTHS[device])
    request_urls = []
    page.on("request", lambda request: request_urls.append(request.url))
    page.goto((sweep_directory / "runs" / report_directory / "report.html").as_uri())
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.images.length") > 3
    assert page.evaluate("document.documentElement.scrollWidth") <= VIEWPORT_WIDTHS[device]
    assert "bootstrap_tn" in page.title()
    assert all(url.startswith(("file:", "data:")) for url in request_urls)
    save_screenshot(page, f"report-{Path(report_directory).name}-{device}", tmp_path)

    visible_errors = page.locator("#errors article:visible")
    unfiltered_count = visible_errors.count()
    page.select_option("[name=semiotic_class]", "ordinal")
    page.select_option("[name=domain]", "recipes")
    assert 1 == visible_errors.count() < unfiltered_count
    assert "<script>" in visible_errors.inner_text()
    assert "network" in visible_errors.inner_text()


@pytest.mark.parametrize("device", VIEWPORT_WIDTHS)
def test_dashboard_url_opens_error_charts(sweep_directory, browser, device, tmp_path):
    command = [*COMMAND, "dashboard", "--port", get_free_port(), "--no-browser"]
    with run_in_background(*command, stdout=subprocess.PIPE, text=True) as server:
        page = open_page(browser, VIEWPORT_WIDTHS[device])
        page.goto(re.search(r"http\S+", server.stdout.readline())[0])
        if device == "phone":  # MLflow's two side panels fill a phone's screen
            close_button = page.get_by_label("Close", exact=True).last
            close_button.dispatch_event("click", timeout=UI_TIMEOUT_MILLISECONDS)
            page.get_by_label("Toggle sidebar").click()
        expect(page.locator(".js-plotly-plot .trace").first).to_be_attached(timeout=UI_TIMEOUT_MILLISECONDS)
        title = page.locator("h4", has_text=re.compile("^error/(weather|recipes)$")).first
        assert title.evaluate("title => title.scrollWidth <= title.clientWidth")
        save_screenshot(page, f"dashboard-{device}", tmp_path)


def test_run_logs_to_tracking_server(tmp_path, monkeypatch):
    port = get_free_port()
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    (tmp_path / "remote.toml").write_text(
        f'extends = "shipped"\nrounds = 0\n[domains.a]\ncorpus = "{SAMPLES_DIRECTORY}/corpora/news"'
    )
    server_directory = tmp_path / "server"
    server_directory.mkdir()
    server_command = [sys.executable, "-m", "mlflow", "server", "--host", LOOPBACK, "--port", port]
    server_options = ["--workers", 1, "--backend-store-uri", "sqlite:///server.db"]
    with run_in_background(*server_command, *server_options, port=port, cwd=server_directory):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://{LOOPBACK}:{port}")
        monkeypatch.setenv("NO_PROXY", LOOPBACK)
        run_cli("bootstrap", "remote.toml", cwd=tmp_path)
        report = (tmp_path / "runs/remote/report.html").read_text("utf-8")
        shutil.rmtree(tmp_path / "runs")
        stdout = run_cli("normalize", "--model", "models:/remote@champion", "--domain", "a", stdin="3 konur")
        assert stdout == "þrjár konur\n"
    assert not (tmp_path / "mlflow.db").exists()
    assert "no test gold" in report
    assert "Errors are counted" not in report
