"""What a person's commands do. The command line and the web page both call these."""
