"""Split a change to the code into parts that can each be taken out again."""
