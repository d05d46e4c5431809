"""The sample project of `vc demo`."""
