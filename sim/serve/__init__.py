"""The workbench: a page that runs a scenario as it is typed."""
