"""The published study. `python -m reports.study` rebuilds every page and figure in reports/."""
