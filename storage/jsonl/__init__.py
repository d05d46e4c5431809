"""Read, merge and write the issue file. `importer` takes it in, and `export` writes it."""
