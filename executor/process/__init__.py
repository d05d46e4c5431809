"""Start, stream, time out and end a whole process tree."""
