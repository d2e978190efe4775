"""Turns a DataFrame into a capture: its plan, tied to the lines that made it, with no value in it."""
