"""A copy of the Icelandic grammar that a test can edit."""

import shutil

from bootstrap_tn.languages.loading import find_language_directory


class GrammarCopy:
    def __init__(self, parent_directory):
        self.directory = shutil.copytree(find_language_directory("icelandic"), parent_directory / "icelandic")

    def replace_text(self, file_name, old, new):
        """Replace the first occurrence, which must exist."""
        path = self.directory / file_name
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), "utf-8")

    def append_text(self, file_name, text):
        with (self.directory / file_name).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")
