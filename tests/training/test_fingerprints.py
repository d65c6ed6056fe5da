import pytest

from bootstrap_tn.training.fingerprints import compute_source_digest

SOURCE = '''"""A module."""

LIMIT = 3


def clip_value(value):
    """Clip a value."""
    return min(value, LIMIT, len("text"))  # a comment
'''


def is_digest_changed_by_edit(package_directory, relative_path, old_text, new_text):
    path = package_directory / relative_path
    path.parent.mkdir(parents=True)
    assert old_text in SOURCE
    path.write_text(SOURCE)
    digest = compute_source_digest(package_directory)
    path.write_text(SOURCE.replace(old_text, new_text))
    return compute_source_digest(package_directory) != digest


@pytest.mark.parametrize(
    ("old_text", "new_text"),
    [
        ("# a comment", "# another comment"),
        ("A module.", "Another description."),
        ('    """Clip a value."""\n', ""),
        ("LIMIT = 3", 'LIMIT = 3\n"""The docstring of a constant."""'),
        ('(value, LIMIT, len("text"))', "(\n        value,\n        LIMIT,\n        len('text'),\n    )"),
    ],
)
def test_comments_docstrings_and_formatting_keep_the_digest(tmp_path, old_text, new_text):
    assert not is_digest_changed_by_edit(tmp_path, "training/module.py", old_text, new_text)


@pytest.mark.parametrize(("old_text", "new_text"), [("= 3", "= 4"), ("min(", "max("), ('"text"', '"other"')])
@pytest.mark.parametrize("package", ["training", "optimization", "grammar", "languages/icelandic"])
def test_code_changes_the_digest(tmp_path, package, old_text, new_text):
    assert is_digest_changed_by_edit(tmp_path, f"{package}/module.py", old_text, new_text)


@pytest.mark.parametrize("package", ["cli", "tracking", "applications/historical"])
def test_code_that_training_does_not_use_keeps_the_digest(tmp_path, package):
    assert not is_digest_changed_by_edit(tmp_path, f"{package}/module.py", "= 3", "= 4")
