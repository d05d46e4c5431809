"""Create, fill, save and remove the worktrees that agents and gates run in."""
