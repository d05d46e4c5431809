"""`vc rehearse`: give past commits to an agent as issues, and let their own tests judge it.

`replay.py` shows a rehearsal from top to bottom.
"""
