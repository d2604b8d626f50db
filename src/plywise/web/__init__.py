"""The board in the browser: a JSON API, and a page that uses it."""
