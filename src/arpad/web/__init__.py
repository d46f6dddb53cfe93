"""The local web app: pages and a JSON API over the library. It needs the `web` extra."""
