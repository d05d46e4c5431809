"""The steps of a run. Each returns, or raises `RepairNeeded` or `EndRun`."""
