"""Issues in the database: creating, changing, linking and finding them."""
