"""One run, from its claim to its end. Start reading at `pipeline.py`."""
