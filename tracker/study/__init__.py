"""From tracks to answers: what each person did, and under which name."""
