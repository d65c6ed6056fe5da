"""`python -m bootstrap_tn` is the `bootstrap-tn` command."""

from bootstrap_tn.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
