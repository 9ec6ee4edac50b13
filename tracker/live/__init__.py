"""`lear live`: the session, its window and its outputs."""
