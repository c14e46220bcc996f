"""A stand-in for the server, with the files that gfxtune reads. It must never be imported."""

raise SystemExit("the server was imported")
