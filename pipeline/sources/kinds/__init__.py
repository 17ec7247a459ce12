"""Items that are not plain articles, each known by its shape and never by its host."""
