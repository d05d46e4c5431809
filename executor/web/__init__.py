"""The dashboard, its JSON routes and the WebSocket, built on the same operations as the CLI."""
