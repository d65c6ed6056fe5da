import pytest


@pytest.fixture
def write_gold(tmp_path):
    """Return a function that writes its arguments as the lines of `news.gold`, and returns the path."""

    def write_lines(*lines):
        path = tmp_path / "news.gold"
        path.write_text("\n".join(lines), "utf-8")
        return path

    return write_lines
