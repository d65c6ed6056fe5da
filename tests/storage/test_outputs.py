from bootstrap_tn.storage.outputs import write_output_directory


def test_output_directory_removes_only_unmodified_outputs(tmp_path):
    output_directory = tmp_path / "out"
    with write_output_directory(output_directory) as temporary_directory:
        for name in ("edited", "stale", "edited and stale"):
            (temporary_directory / name).write_text("first run")
    for name in ("edited", "edited and stale"):
        (output_directory / name).write_text("user content")

    with write_output_directory(output_directory) as temporary_directory:
        (temporary_directory / "edited").write_text("second run")

    contents = {
        str(path.relative_to(output_directory)): path.read_text()
        for path in output_directory.rglob("[!.]*")
        if path.is_file()
    }
    assert contents == {
        "edited": "second run",
        "edited and stale": "user content",
        "replaced.1/edited": "user content",
    }
