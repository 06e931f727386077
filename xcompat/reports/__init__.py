"""Renders a scorecard for people and for other tools."""
