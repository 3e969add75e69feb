"""Maciej Winnicki's percentile rules for Wiedźmin: Gra Wyobraźni."""
