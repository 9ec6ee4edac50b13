"""Results as tables: their schema, the writers and the reader."""
