"""The executor behind `vc`."""
