"""The steps of a run. Each returns a value, or ends the run with `Halt`."""
