"""The dashboard, its JSON routes and the WebSocket. They call what the command line calls."""
