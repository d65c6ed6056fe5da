"""The models that rank a span's candidates, and the directory in which they are stored."""
