"""What the report and the web app share: the figures they show, the templates and the stylesheet."""
